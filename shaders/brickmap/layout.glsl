// What the three passes that build the brickmap share. voxca/render/brickmap.py describes it.

// The bricks to rebuild.
layout(std430, binding = 0) restrict buffer Queue {
    uint queued;
    uint queue[];
};
// For each brick, its first and its last solid cell on each axis, four bits each.
layout(std430, binding = 1) restrict buffer Extents {
    uint extents[];
};
// The low corner of the solid cells, and from 4, the high one.
layout(std430, binding = 2) restrict buffer Bounds {
    int bounds[8];
};
layout(rg32ui, binding = 0) uniform restrict uimage3D mask_image;

uniform ivec3 brick_counts;
uniform ivec3 brick_level;
uniform ivec3 region_level;

const uvec3 FIRST_SHIFTS = uvec3(0, 4, 8), LAST_SHIFTS = uvec3(12, 16, 20);
const uint EMPTY_BRICK = ~0u;
