// Lists the bricks that have changed, a thread a brick. One that was empty and still is needs no work.
#include "brickmap/layout.glsl"
#include "include/volume.glsl"

layout(local_size_x = GROUP) in;
layout(std430, binding = 3) restrict readonly buffer TypeStamps {
    uint type_stamps[];
};
layout(std430, binding = 4) restrict readonly buffer ShadeStamps {
    uint shade_stamps[];
};
uniform uvec2 seen;
uniform bool everything;

void main() {
    FOR_EACH(index, brick_count()) {
        if (!everything && type_stamps[index] <= seen.x && shade_stamps[index] <= seen.y) continue;
        ivec3 brick = brick_at(index);
        bool empty = type_paged && place_of(type_table, true, brick) == ivec3(0);
        if (!empty || flags_of(brick) != 0u) queue[atomicAdd(queued, 1u)] = index;
    }
}
