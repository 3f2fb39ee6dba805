// Finds the three boxes, a thread a brick, and empties the queue.
#include "brickmap/layout.glsl"

layout(local_size_x = GROUP) in;

shared int found[24];

void widen(int box, ivec3 low, ivec3 high) {
    for (int axis = 0; axis < 3; axis++) {
        if (low[axis] < found[8 * box + axis]) atomicMin(found[8 * box + axis], low[axis]);
        if (high[axis] > found[8 * box + 4 + axis]) atomicMax(found[8 * box + 4 + axis], high[axis]);
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    bool is_low = (thread & 4u) == 0u;
    if (thread < 24u) found[thread] = is_low ? FAR : 0;
    barrier();

    FOR_EACH(index, searched_count()) {
        ivec3 brick = searched_brick(index), corner = BRICK * brick;
        uint flags = flags_of(brick);
        if (flags == 0u) continue;
        uvec3 extent = uvec3(extents[index_of(brick)]);
        widen(0, corner + ivec3(extent >> FIRST_SHIFTS & 15u), corner + ivec3(extent >> LAST_SHIFTS & 15u) + 1);
        if (has_flag(flags, GAS_BIT)) widen(1, corner, corner + BRICK);
        if (has_flag(flags, LIGHT_BIT)) widen(2, corner, corner + BRICK);
    }
    barrier();

    if (thread < 24u && found[4] > 0) {
        if (is_low) atomicMin(boxes[thread], found[thread]);
        else atomicMax(boxes[thread], found[thread]);
    }
    if (gl_GlobalInvocationID.x == 0u) queued = 0u;
}
