// Finds the first solid cell along a ray. voxca/render/brickmap.py describes the brickmap.
#include "include/march.glsl"
#include "include/volume.glsl"

uniform usampler3D block_masks;
uniform usampler3D brick_masks;
layout(std140) uniform Bounds {
    ivec4 solid_low;
    ivec4 solid_high;
};

// Of all this pixel's rays, for the view of cost.
int steps_taken = 0;

#if BRICKMAP

const int SOLID = -1;

// How much of a level is empty round one child: 0 for the child alone, 1 for its eighth of the node, 2 for all.
int emptiness(usampler3D masks, ivec3 child) {
    uvec2 mask = texelFetch(masks, child >> 2, 0).xy;
    uint word = (child.z & 2) == 0 ? mask.x : mask.y;
    int bit = (child.x & 3) + 4 * (child.y & 3) + 16 * (child.z & 1);
    if (((word >> bit) & 1u) != 0u) return SOLID;
    const uint EIGHTH = 0x330033u;
    return int(((word >> (bit & 10)) & EIGHTH) == 0u) + int((mask.x | mask.y) == 0u);
}

// Each turn of the loop leaps 1, 2, 4, 8 or 16 cells, and keeps nothing from the last but the ray.
Hit trace(vec3 origin, vec3 direction) {
    March ray;
    bool going = enter(ray, origin, direction, max(kept_low, solid_low.xyz), min(kept_high, solid_high.xyz));
    while (going) {
        steps_taken++;
        int scale = emptiness(brick_masks, cell_of(ray) >> 2);
        if (scale == SOLID) {
            scale = emptiness(block_masks, cell_of(ray));
            if (scale == SOLID) return hit_of(ray);
        } else {
            scale += 2;
        }
        going = advance(ray, scale);
    }
    return MISS;
}

#else

Hit trace(vec3 origin, vec3 direction) {
    March ray;
    for (bool going = enter(ray, origin, direction, kept_low, kept_high); going; going = advance(ray, 0)) {
        steps_taken++;
        if (fetch_cell(type_volume, cell_of(ray)) != 0u) return hit_of(ray);
    }
    return MISS;
}

#endif
