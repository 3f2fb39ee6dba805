// A quad for each marker. It faces the eye, but a ring lies level, since it marks a range on the ground.
#include "include/camera.glsl"

in vec3 start;
in vec3 end;
in float radius;
in vec3 colour;
in float shape;
out vec2 offset;  // from the middle, in radii
out vec3 position;
flat out vec3 tint;
flat out int outline;

#if MAP

uniform bool overhead;

vec3 placed(vec3 point) {
    return vec3(overhead ? point.xz : point.xy, 0.0);
}

float pixel_width_at(vec3 point) {
    return map_step.x;
}

vec4 project(vec3 point) {
    return vec4((2.0 * (point.xy - map_origin) / map_step + 1.0) / vec2(resolution) - 1.0, 0.0, 1.0);
}

#else

uniform mat3 inverse_lens;

vec3 placed(vec3 point) {
    return point;
}

float pixel_width_at(vec3 point) {
    return pixel_width(distance(point, eye));
}

// Markers may lie outside the world's box, so they cannot share its near plane.
vec4 project(vec3 point) {
    vec3 seen = inverse_lens * (point - eye);
    return orthographic ? vec4(seen.xy, 0.0, 1.0) : vec4(seen.xy, seen.z - 0.1, seen.z);
}

#endif

void main() {
    outline = int(shape);
    tint = colour / 255.0;
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec3 point = placed(outline == LINE && corner.x > 0.0 ? end : start);
#if MAP
    vec3 across = vec3(1.0, 0.0, 0.0), up = vec3(0.0, 1.0, 0.0), towards = vec3(0.0, 0.0, 1.0);
#else
    vec3 across = outline == RING ? vec3(1.0, 0.0, 0.0) : normalize(lens[0]);
    vec3 up = outline == RING ? vec3(0.0, 0.0, 1.0) : normalize(lens[1]);
    vec3 towards = eye - start;
#endif
    if (outline == LINE) {
        up = cross(placed(end) - placed(start), towards);
        up /= max(length(up), 1e-9);
        corner.x = 0.0;
    }
    // However far off, it stays a pixel wide; the margin leaves room for a smooth edge.
    float size = max(radius, 0.6 * pixel_width_at(point));
    offset = corner * (1.0 + 3.0 * pixel_width_at(point) / size);
    position = point;
    gl_Position = project(point + size * (offset.x * across + offset.y * up));
}
