// What the passes that build the brickmap share. voxca/render/scene/brickmap.py describes it.
#include "brickmap/grid.glsl"

layout(rg32ui, binding = 0) uniform restrict uimage3D brick_words;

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

const uvec3 FIRST_SHIFTS = uvec3(8, 12, 16), LAST_SHIFTS = uvec3(20, 24, 28);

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
