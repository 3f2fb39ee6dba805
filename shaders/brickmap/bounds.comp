// Finds the box round all solid cells, a thread a brick, and empties the queue.
#include "brickmap/layout.glsl"

layout(local_size_x = GROUP) in;

shared int low[3];
shared int high[3];

void main() {
    uint thread = gl_LocalInvocationIndex, index = gl_GlobalInvocationID.x;
    if (thread < 3u) {
        low[thread] = FAR;
        high[thread] = 0;
    }
    barrier();

    uint extent = is_brick(index) ? extents[index] : EMPTY_BRICK;
    if (extent != EMPTY_BRICK) {
        ivec3 first = BRICK * brick_at(index) + ivec3(uvec3(extent) >> FIRST_SHIFTS & 15u);
        ivec3 last = BRICK * brick_at(index) + ivec3(uvec3(extent) >> LAST_SHIFTS & 15u);
        for (int axis = 0; axis < 3; axis++) {
            atomicMin(low[axis], first[axis]);
            atomicMax(high[axis], last[axis] + 1);
        }
    }
    barrier();

    if (thread < 3u && high[thread] > 0) {
        atomicMin(bounds[thread], low[thread]);
        atomicMax(bounds[4u + thread], high[thread]);
    }
    if (index == 0u) queued = 0u;
}
