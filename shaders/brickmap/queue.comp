// Lists the bricks that have changed, a thread a brick.
#include "brickmap/layout.glsl"

layout(local_size_x = 256) in;
layout(std430, binding = 3) restrict readonly buffer Stamps {
    uint stamps[];
};
uniform uint seen;
uniform bool everything;

void main() {
    uint brick = gl_GlobalInvocationID.x;
    if (brick >= uint(brick_counts.x * brick_counts.y * brick_counts.z)) return;
    if (everything || stamps[brick] > seen) queue[atomicAdd(queued, 1u)] = brick;
}
