// Ambient occlusion, with no rays: creases from a face's neighbours, and depth from the brickmap's densities.
#include "include/hit.glsl"
#include "include/volume.glsl"

uniform sampler3D block_density;
uniform sampler3D brick_density;

float blocks_light(ivec3 cell) {
    return float(type_at(cell) != 0u || cell.y < 0);
}

// How open a point of a face is, from 0 to 1, by the eight cells round the one before the face.
float crease_light(ivec3 cell, ivec3 normal, vec3 point) {
    ivec3 before = cell + normal, u = abs(normal.yzx), v = abs(normal.zxy);
    vec4 sides = vec4(
        blocks_light(before - u), blocks_light(before + u), blocks_light(before - v), blocks_light(before + v));
    vec4 corners = vec4(
        blocks_light(before - u - v), blocks_light(before + u - v),
        blocks_light(before - u + v), blocks_light(before + u + v));
    vec4 shut = sides.xyxy + sides.zzww + max(corners, sides.xyxy * sides.zzww);
    vec3 within = clamp(point - vec3(cell), 0.0, 1.0);
    vec2 along = mix(shut.xz, shut.yw, dot(within, vec3(u)));
    return 1.0 - 0.22 * mix(along.x, along.y, dot(within, vec3(v)));
}

// The solid fraction round a point, from a level whose texels are `width` cells wide.
float density_near(sampler3D level, float width, vec3 point) {
    vec3 padded = vec3((world_size + (BRICK - 1)) / BRICK * BRICK);
    float inside = least(min(point - vec3(kept_low.x, -1e4, kept_low.z), vec3(kept_high) - point));
    inside = kept_low.y > 0 ? min(inside, point.y - float(kept_low.y)) : inside;
    return textureLod(level, point / padded, 0.0).r * clamp(0.5 + inside / width, 0.0, 1.0);
}

// How much of the sky a point sees, from 0 to 1, along a cone that leaves the face and bends upwards.
float sky_light(vec3 point, vec3 normal) {
    const vec3 UP = vec3(0.0, 1.0, 0.0);
    vec3 outwards = normal + 0.6 * UP * (1.0 - abs(normal.y));
    float near = density_near(block_density, 4.0, point + 4.5 * outwards);
    float middle = density_near(brick_density, 16.0, point + 15.0 * outwards);
    float far = density_near(brick_density, 16.0, point + 20.0 * normal + 18.0 * UP);
    return 1.0 / (1.0 + 1.6 * near + 2.2 * middle + 1.8 * far * float(normal.y >= 0.0));
}
