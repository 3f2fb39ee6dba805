// Lists the bricks that have cells and some flags, with their extents, for the host. It counts those past `room` too.
#include "brickmap/layout.glsl"

layout(local_size_x = GROUP) in;
layout(std430, binding = 2) restrict buffer Listed {
    uint count;
    uvec2 rows[];
};
uniform uint room;
uniform uint flags;

void main() {
    FOR_EACH(index, searched_count()) {
        uvec3 brick = uvec3(searched_brick(index));
        uvec2 words = imageLoad(brick_words, ivec3(brick)).xy;
        if (words == uvec2(0u) || (words.x & flags) != flags) continue;
        uint row = atomicAdd(count, 1u);
        if (row < room) rows[row] = uvec2((brick.z * brick_counts.y + brick.y) * brick_counts.x + brick.x, words.y);
    }
}
