// Finds the box round all solid cells, a thread a brick, and empties the queue.
#include "brickmap/layout.glsl"

layout(local_size_x = GROUP) in;

shared int found[8];

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (thread < 8u) found[thread] = thread < 4u ? FAR : 0;
    barrier();

    ivec3 low = ivec3(FAR), high = ivec3(0);
    FOR_EACH(index, searched_count()) {
        ivec3 brick = searched_brick(index);
        uvec2 words = imageLoad(brick_words, brick).xy;
        if (words == uvec2(0u)) continue;
        low = min(low, BRICK * brick + ivec3(words.yyy >> FIRST_SHIFTS & 15u));
        high = max(high, BRICK * brick + ivec3(words.yyy >> LAST_SHIFTS & 15u) + 1);
    }
    for (int axis = 0; axis < 3 && high.x > 0; axis++) {
        atomicMin(found[axis], low[axis]);
        atomicMax(found[4 + axis], high[axis]);
    }
    barrier();

    if (thread < 3u && found[4] > 0) {
        atomicMin(solid[thread], found[thread]);
        atomicMax(solid[4u + thread], found[4u + thread]);
    }
    if (gl_GlobalInvocationID.x == 0u) queued = 0u;
}
