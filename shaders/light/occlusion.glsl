// Ambient occlusion, with no rays: creases from a face's neighbours, and depth from the brickmap's densities.
#include "include/brickmap.glsl"
#include "include/hit.glsl"

uniform sampler3D block_density;

float blocks_light(ivec3 cell) {
    return float(is_opaque(cell) || cell.y < 0);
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

// From 1 among the cells that are drawn to 0 outside them, over `width` cells.
float kept_share(vec3 point, float width) {
    float inside = least(min(point - vec3(kept_low.x, -1e4, kept_low.z), vec3(kept_high) - point));
    inside = kept_low.y > 0 ? min(inside, point.y - float(kept_low.y)) : inside;
    return clamp(0.5 + inside / width, 0.0, 1.0);
}

// The solid fraction round a point, from the bricks.
float wide_density(vec3 point) {
    vec3 padded = vec3(BRICK * textureSize(brick_density, 0));
    return textureLod(brick_density, point / padded, 0.0).r * kept_share(point, 16.0);
}

// The same from the blocks. Neighbours may lie anywhere in the atlas, so they are blended by hand.
float close_density(vec3 point) {
    vec3 place = 0.25 * point - 0.5, along = fract(place);
    ivec3 first = ivec3(floor(place)), last = (world_size - 1) >> 2;
    float sum = 0.0;
    for (int i = 0; i < 8; i++) {
        ivec3 corner = ivec3(i, i >> 1, i >> 2) & 1, block = clamp(first + corner, ivec3(0), last);
        ivec4 brick = texelFetch(brick_words, block >> 2, 0);
        vec3 weights = mix(1.0 - along, along, vec3(corner));
        if (brick.w != 0) sum += weights.x * weights.y * weights.z * texelFetch(block_density, brick.xyz + block, 0).r;
    }
    return sum * kept_share(point, 4.0);
}

// How much of the sky a point sees, from 0 to 1, along a cone that leaves the face and bends upwards.
float sky_share(vec3 point, vec3 normal, bool roughly) {
    const vec3 UP = vec3(0.0, 1.0, 0.0);
    vec3 outwards = normal + 0.6 * UP * (1.0 - abs(normal.y));
    float near = roughly ? 0.5 * wide_density(point + 8.0 * outwards) : close_density(point + 4.5 * outwards);
    float middle = wide_density(point + 15.0 * outwards);
    float far = wide_density(point + 20.0 * normal + 18.0 * UP);
    return 1.0 / (1.0 + 1.6 * near + 2.2 * middle + 1.8 * far * float(normal.y >= 0.0));
}
