// Lists the bricks that have a flag, with their extents, for the host. It counts those past `room` too.
#include "brickmap/layout.glsl"

layout(local_size_x = GROUP) in;
layout(std430, binding = 3) restrict buffer Listed {
    uint count;
    uvec2 rows[];
};
uniform uint room;
uniform int flag;

void main() {
    FOR_EACH(index, searched_count()) {
        ivec3 brick = searched_brick(index);
        if (!has_flag(flags_of(brick), flag)) continue;
        uint row = atomicAdd(count, 1u);
        if (row < room) rows[row] = uvec2(index_of(brick), extents[index_of(brick)]);
    }
}
