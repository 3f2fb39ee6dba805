// A pixel of a 3D picture: finds its nearest face, and lights it.
#include "include/camera.glsl"
#include "include/look.glsl"
#include "include/occlusion.glsl"
#include "include/sky.glsl"
#include "include/trace.glsl"

uniform bool shadows;
uniform bool transparent;

#if RASTERISED

uniform sampler2D faces;

Hit nearest_hit(ivec2 pixel, vec3 direction, out uint type) {
    // Triangles show neither the cutaway's cut nor the inside of a cell. Both are a ray's first cell.
    March ray;
    bool inside = enter(ray, eye, direction, kept_low, kept_high);
    type = inside ? type_at(cell_of(ray)) : 0u;
    if (type != 0u) return hit_of(ray);

    ivec4 drawn = ivec4(texelFetch(faces, pixel, 0));
    type = uint(drawn.w >> 3);
    if (type == 0u) return MISS;
    // Where the ray enters that cell, and not where it meets the face's plane, which may be edge on.
    enter(ray, eye, direction, drawn.xyz, drawn.xyz + 1);
    return Hit(min(ray.distance, distance(eye, vec3(drawn.xyz)) + 2.0), drawn.xyz, drawn.w & 7);
}

#else

Hit nearest_hit(ivec2 pixel, vec3 direction, out uint type) {
    Hit hit = trace(eye, direction);
    type = hit.face < 0 ? 0u : fetch_type(hit.cell);
    return hit;
}

#endif

// Blinn-Phong under the sun, with ambient light from the sky and the ground. The ground has type 0.
vec3 lit_colour(Hit hit, uint type, vec3 direction) {
    vec3 normal = vec3(face_normal(hit.face));
    vec3 point = eye + hit.distance * direction;
    vec3 albedo;
    float glow = 0.0, gloss = 0.0, crease = 1.0;
    if (type == 0u) {
        float pixel_width = 2.0 * length(lens[1]) / float(resolution.y) * hit.distance;
        albedo = ground_colour(point.xz, pixel_width * inversesqrt(-direction.y));
        point.y = 0.0;
    } else {
        vec4 look = look_of(type, shade_at(hit.cell), hit.cell);
        albedo = look.rgb * (look.rgb * (0.305 * look.rgb + 0.682) + 0.013);  // sRGB to linear
        glow = look.a;
        gloss = 0.04;
        point = clamp(point, vec3(hit.cell) + 0.002, vec3(hit.cell) + 0.998);
#if RASTERISED
        // A mesh lags the world. A face that has been buried since is lit as the surface that now covers it.
        for (int i = 0; i < 32 && hit.distance > 0.0 && type_at(hit.cell + ivec3(normal)) != 0u; i++) {
            hit.cell += ivec3(normal);
            point += normal;
        }
#endif
    }
    if (in_box(hit.cell, solid_low.xyz - 1, solid_high.xyz + 1)) {
        crease = crease_light(hit.cell, face_normal(hit.face), point);
    }

    float facing = max(dot(normal, sun), 0.0);
    if (shadows && facing > 0.0 && glow < 1.0 && trace(point + 0.01 * normal, sun).face >= 0) facing = 0.0;
    float shine = gloss * pow(max(dot(normal, normalize(sun - direction)), 0.0), 24.0);
    vec3 direct = sunlight() * facing * (0.6 + 0.4 * crease);
    vec3 ambient = ambient_light(normal) * crease * sky_light(point, normal);
    vec3 colour = mix(albedo * (direct + ambient) + shine * direct, 1.25 * albedo, glow);
    return hazed(colour, hit.distance, eye, direction);
}

// Rolls highlights off towards white, leaves the rest alone, and encodes for the screen.
vec3 developed(vec3 colour) {
    const float KNEE = 0.7;
    vec3 over = max(colour - KNEE, 0.0);
    colour = min(colour, KNEE) + over / (1.0 + over / (1.0 - KNEE));
    return pow(colour, vec3(1.0 / 2.2));
}

// From 0 to 1: through black, purple, red and yellow to white.
vec3 heat(float value) {
    float purple = 0.5 * max(1.0 - abs(5.0 * value - 1.0), 0.0);
    return clamp(vec3(2.2, 2.2, 4.0) * value - vec3(0.0, 0.9, 3.0), 0.0, 1.0) + vec3(0.0, 0.0, purple);
}

vec4 shade_pixel(ivec2 pixel, out float depth) {
    vec3 direction = ray_through(pixel);
    uint type;
    Hit hit = nearest_hit(pixel, direction, type);
    if (type == 0u && !transparent) hit = hit_ground(eye, direction);
    depth = hit.distance;
    bool missed = hit.face < 0;
    if (missed && transparent) return vec4(0.0);

#if defined(VIEW_NORMALS)
    return vec4(missed ? vec3(0.0) : 0.5 + 0.5 * vec3(face_normal(hit.face)), 1.0);
#elif defined(VIEW_DEPTH)
    // White at the nearest that a solid cell could be, and black a little past the farthest.
    float middle = distance(eye, 0.5 * vec3(solid_low + solid_high));
    float radius = 0.5 * distance(vec3(solid_low), vec3(solid_high));
    return vec4(vec3(1.0 - smoothstep(max(middle - radius, 0.0), middle + radius, depth)), 1.0);
#else
    vec3 colour;
    if (missed) colour = sky_colour(direction);
    else colour = lit_colour(hit, type, direction);
#if defined(VIEW_COST)
    return vec4(heat(sqrt(float(steps_taken) / 400.0)), 1.0);
#else
    // Less than one level of noise keeps the sky from banding.
    float dither = (random3(ivec3(pixel, 0)).x - 0.5) / 255.0;
    return vec4(developed(colour) + dither, 1.0);
#endif
#endif
}
