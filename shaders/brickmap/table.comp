// Copies a paged volume's table to a texture, with each page number turned into a place in the atlas.
#include "brickmap/grid.glsl"

layout(local_size_x = GROUP) in;
layout(r32ui, binding = 0) uniform restrict writeonly uimage3D table;
layout(std430, binding = 0) restrict readonly buffer Pages {
    uint pages[];
};
layout(std430, binding = 1) restrict readonly buffer Stamps {
    uint stamps[];
};
uniform uint shift;
uniform uint seen;
uniform bool everything;

void main() {
    FOR_EACH(index, brick_count()) {
        if (!everything && stamps[index] <= seen) continue;
        uint page = pages[index], mask = (1u << shift) - 1u;
        uint place = (page & mask) | (page >> shift & mask) << PLACE_BITS | page >> 2u * shift << 2 * PLACE_BITS;
        imageStore(table, brick_at(index), uvec4(place));
    }
}
