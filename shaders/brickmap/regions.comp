// Rebuilds the top level and the bounds, a thread a brick, and empties the queue.
#include "brickmap/layout.glsl"

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;

shared uint region_mask[2];
shared int low[3];
shared int high[3];

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (thread < 3u) {
        region_mask[thread & 1u] = 0u;
        low[thread] = FAR;
        high[thread] = 0;
    }
    barrier();

    ivec3 brick = ivec3(gl_GlobalInvocationID);
    uint extent = EMPTY_BRICK;
    if (all(lessThan(brick, brick_counts))) {
        extent = extents[(brick.z * brick_counts.y + brick.y) * brick_counts.x + brick.x];
    }
    if (extent != EMPTY_BRICK) {
        atomicOr(region_mask[thread >> 5], 1u << (thread & 31u));
        ivec3 first = BRICK * brick + ivec3(uvec3(extent) >> FIRST_SHIFTS & 15u);
        ivec3 last = BRICK * brick + ivec3(uvec3(extent) >> LAST_SHIFTS & 15u);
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
    if (thread == 0u) {
        imageStore(mask_image, region_level + ivec3(gl_WorkGroupID), uvec4(region_mask[0], region_mask[1], 0, 0));
    }
    if (brick == ivec3(0)) queued = 0u;
}
