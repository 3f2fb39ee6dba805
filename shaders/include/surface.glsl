// What a ray finds where it meets a cell or the ground.
#include "include/ground.glsl"
#include "include/look.glsl"
#include "include/sky.glsl"
#include "include/trace.glsl"

const float GAP = 0.01;  // how far from a surface the next ray starts

struct Surface {
    vec3 point, normal, albedo, emitted;
    float glow, translucency;
};

// `blur` is the width of a pixel there, in cells: detail finer than that would shimmer. The ground has type 0.
Surface surface_at(Hit hit, uint type, vec3 point, vec3 direction, float blur) {
    if (type == 0u) {
        vec3 albedo = ground_colour(point.xz, blur * inversesqrt(abs(direction.y) + 1e-6));
        point.y = ground_height(point.xz);
        return Surface(point, ground_normal(point.xz), albedo, vec3(0.0), 0.0, 0.0);
    }
    vec4 look = look_of(type, shade_at(hit.cell), hit.cell, 1.0 - smoothstep(1.0, 3.0, blur));
    vec3 albedo = decoded(look.rgb), normal = vec3(face_normal(hit.face));
    point = clamp(point, vec3(hit.cell) + 0.002, vec3(hit.cell) + 0.998);
    return Surface(point, normal, albedo, nature_of(type).emission * albedo, look.a, finish_of(type).translucency);
}

// How squarely light from a direction falls on a surface. A leaf also takes it from behind.
float facing(Surface surface, vec3 towards) {
    float cosine = dot(surface.normal, towards);
    return surface.translucency > 0.0 ? abs(cosine) : max(cosine, 0.0);
}

// Puts the ground in the way of a ray, if that comes first. One may also leave a clear body through the floor.
void meet_ground(inout Hit hit, inout uint type, inout bool leaving, vec3 origin, vec3 direction) {
    if (HAS_OUTSKIRTS == 0 && type != 0u) return;
    Hit ground = hit_ground(origin, direction, hit.distance + (type == 0u ? GAP : -GAP));
    if (ground.face >= 0) {
        hit = ground;
        type = 0u;
        leaving = false;
    }
}

// The normal of a clear body's surface, towards the ray. A liquid's top has ripples.
vec3 clear_normal(Hit hit, uint type, vec3 point, vec3 direction, float blur) {
    vec3 normal = vec3(face_normal(hit.face));
    if (!nature_of(type).liquid || normal.y == 0.0) return normal;
    vec2 slope = vec2(0.0), wave = vec2(0.21, 0.13), place = point.xz;
    for (int i = 0; i < 5; i++) {
        float phase = dot(wave, place);
        slope += normalize(wave) * cos(phase) / (1.0 + 3.0 * blur * length(wave));
        place += wave.yx * sin(phase) * (0.9 / dot(wave, wave));
        wave = mat2(-1.1, 1.25, -1.25, -1.1) * wave;
    }
    slope *= 0.022 * min(0.25 + 3.0 * abs(direction.y), 1.0);  // or grazing rays would meet their backs
    return normalize(normal + vec3(slope.x, 0.0, slope.y));
}

// A ripple must not send the reflection down through the face.
vec3 reflected(vec3 direction, vec3 normal, vec3 face) {
    direction = reflect(direction, normal);
    return direction - 2.0 * face * min(dot(direction, face), 0.0);
}

// The index of refraction on the ray's side over that on the other.
float index_ratio(uint type, bool leaving) {
    float index = nature_of(type).liquid ? 1.33 : 1.5;
    return leaving ? index : 1.0 / index;
}

// Fresnel's share of light that is reflected.
float reflectance(vec3 direction, vec3 normal, float ratio) {
    float near = abs(dot(direction, normal)), squared = 1.0 - ratio * ratio * (1.0 - near * near);
    if (squared <= 0.0) return 1.0;
    float far = sqrt(squared);
    vec2 parts = vec2(ratio * near - far, near - ratio * far) / vec2(ratio * near + far, near + ratio * far);
    return 0.5 * dot(parts, parts);
}

// The light that an emitting body gives along a ray inside it.
vec3 body_light(uint type, float distance) {
    Medium medium = medium_of(type);
    return nature_of(type).emission * medium.colour * (1.0 - exp(-medium.thickness * distance));
}
