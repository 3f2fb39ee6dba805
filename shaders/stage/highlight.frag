// The cells of a stroke, as a ghost.
#include "include/camera.glsl"
#include "include/march.glsl"

uniform sampler2D depths;
uniform ivec2 corner;  // of the viewport
uniform bool overhead;
uniform ivec3 stroke_start;
uniform ivec3 stroke_end;
uniform ivec3 stroke_low;
uniform ivec3 stroke_high;
uniform float stroke_radius;
uniform vec3 tint;
in vec2 place;
out vec4 colour;  // multiplied by its alpha

// The twin of `Stroke.cells`.
bool in_stroke(ivec3 cell) {
    vec3 offset = vec3(cell - stroke_start), line = vec3(stroke_end - stroke_start);
    offset -= line * clamp(dot(offset, line) / max(dot(line, line), 1.0), 0.0, 1.0);
    float reach = stroke_radius + 0.49;
    return in_box(cell, stroke_low, stroke_high) && dot(offset, offset) <= max(reach * reach, 0.51);
}

#if MAP

bool covers(ivec2 pixel) {
    ivec2 cell = ivec2(floor(map_point(pixel)));
    return in_stroke(overhead ? ivec3(cell.x, stroke_end.y, cell.y) : ivec3(cell, 0));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy) - corner;
    int neighbours = int(covers(pixel + ivec2(1, 0))) + int(covers(pixel - ivec2(1, 0)))
                   + int(covers(pixel + ivec2(0, 1))) + int(covers(pixel - ivec2(0, 1)));
    // A light rim inside a dark one shows on any background.
    if (covers(pixel)) colour = neighbours < 4 ? vec4(0.9) : 0.3 * vec4(tint, 1.0);
    else colour = vec4(0.0, 0.0, 0.0, neighbours > 0 ? 0.45 : 0.0);
}

#else

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy) - corner;
    vec3 origin = ray_origin(pixel), direction = ray_through(pixel);
    March ray;
    bool going = enter(ray, origin, direction, stroke_low, stroke_high);
    while (going && !in_stroke(cell_of(ray))) going = advance(ray, 0);
    if (!going) discard;

    Hit hit = hit_of(ray);
    vec3 normal = vec3(face_normal(hit.face));
    vec3 within = origin + hit.distance * direction - vec3(hit.cell);
    float blur = pixel_width(hit.distance);
    float to_edge = least(min(within, 1.0 - within) + abs(normal));
    float edge = 1.0 - smoothstep(0.0, min(1.2 * blur, 0.25), to_edge);
    edge *= 1.0 - smoothstep(0.1, 0.25, blur);  // the edges of small cells would shimmer
    bool hidden = hit.distance > texture(depths, place).r + 0.5;
    vec3 face = mix(tint, vec3(1.0), 0.25) * (0.85 + dot(normal, vec3(0.08, 0.15, 0.0)));
    colour = vec4(mix(face, vec3(1.0), 0.7 * edge), 1.0) * (0.65 + 0.3 * edge) * (hidden ? 0.3 : 1.0);
}

#endif
