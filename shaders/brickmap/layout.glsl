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

uniform uvec3 brick_counts;

const uvec3 FIRST_SHIFTS = uvec3(0, 4, 8), LAST_SHIFTS = uvec3(12, 16, 20);
const uint EMPTY_BRICK = ~0u;

bool is_brick(uint index) {
    return index < brick_counts.x * brick_counts.y * brick_counts.z;
}

ivec3 brick_at(uint index) {
    uint row = index / brick_counts.x;
    return ivec3(index % brick_counts.x, row % brick_counts.y, row / brick_counts.y);
}
