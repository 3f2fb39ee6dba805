// Finds the first solid cell along a ray. voxca/render/brickmap.py describes the brickmap.
#include "include/march.glsl"
#include "include/volume.glsl"

uniform usampler3D masks;
uniform ivec3 brick_level;
uniform ivec3 region_level;
layout(std140) uniform Bounds {
    ivec4 solid_low;
    ivec4 solid_high;
};

// Of all this pixel's rays, for the view of cost.
int steps_taken = 0;

#if BRICKMAP

Hit trace(vec3 origin, vec3 direction) {
    March ray;
    bool going = enter(ray, origin, direction, max(kept_low, solid_low.xyz), min(kept_high, solid_high.xyz));
    int scale = 2;  // the node in hand has children of 2^scale cells a side
    while (going) {
        steps_taken++;
        ivec3 child = cell_of(ray) >> scale;
        ivec3 level = scale == 0 ? ivec3(0) : scale == 2 ? brick_level : region_level;
        uvec2 mask = texelFetch(masks, level + (child >> 2), 0).xy;
        uint word = (child.z & 2) == 0 ? mask.x : mask.y;
        int bit = (child.x & 3) + 4 * (child.y & 3) + 16 * (child.z & 1);
        if (((word >> bit) & 1u) != 0u) {
            if (scale == 0) return hit_of(ray);
            scale -= 2;
        } else {
            // Leap the whole node if it is empty, or else this eighth of it if that is.
            bool node_empty = (mask.x | mask.y) == 0u;
            bool eighth_empty = ((word >> (bit & 10)) & 0x330033u) == 0u;
            ivec3 from = ray.cell;
            going = advance(ray, scale + int(eighth_empty) + int(node_empty));
            ivec3 crossed = from ^ ray.cell;
            uint widest = uint(crossed.x | crossed.y | crossed.z);
            scale = widest >= 16u ? 4 : widest >= 4u ? 2 : 0;
        }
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
