// What the passes that build the brickmap share. voxca/render/scene/brickmap.py describes it.
#include "brickmap/grid.glsl"

layout(rgba16i, binding = 0) uniform restrict iimage3D brick_words;

// The bricks to rebuild.
layout(std430, binding = 0) restrict buffer Queue {
    uint queued;
    uint queue[];
};
// Boxes, each as its low corner and, 4 further on, its high one.
layout(std430, binding = 1) restrict buffer Bounds {
    int boxes[24];    // round all cells, the bricks with gas, and the bricks with light
    int searched[8];  // in bricks: all that have ever held a cell, so that no pass need look further
};
// For each brick that is used, its first and its last cell on each axis, four bits each.
layout(std430, binding = 2) restrict buffer Extents {
    uint extents[];
};

uint flags_of(ivec3 brick) {
    return uint(imageLoad(brick_words, brick).w);
}

bool has_flag(uint flags, int bit) {
    return (flags >> bit & 1u) != 0u;
}

uvec3 searched_counts() {
    ivec3 low = ivec3(searched[0], searched[1], searched[2]);
    return uvec3(max(ivec3(searched[4], searched[5], searched[6]) - low, 0));
}

uint searched_count() {
    uvec3 counts = searched_counts();
    return counts.x * counts.y * counts.z;
}

ivec3 searched_brick(uint index) {
    return ivec3(searched[0], searched[1], searched[2]) + place_in(searched_counts(), index);
}
