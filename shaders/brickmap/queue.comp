// Lists the bricks that have changed, a thread a brick.
#include "brickmap/layout.glsl"

layout(local_size_x = GROUP) in;
layout(std430, binding = 3) restrict readonly buffer Stamps {
    uint stamps[];
};
uniform uint seen;
uniform bool everything;

void main() {
    uint brick = gl_GlobalInvocationID.x;
    if (is_brick(brick) && (everything || stamps[brick] > seen)) queue[atomicAdd(queued, 1u)] = brick;
}
