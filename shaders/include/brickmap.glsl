// Reads the brickmap. voxca/render/scene/brickmap.py describes it.
#include "include/volume.glsl"

uniform usampler3D brick_words;
uniform usampler3D block_masks;
layout(std140) uniform Bounds {
    ivec4 solid_low;
    ivec4 solid_high;
};

const int SOLID = -1;

ivec3 block_texel(uvec2 brick, ivec3 block) {
    return 4 * unpacked_place(brick.x) + (block & 3);
}

// SOLID if a cell's bit is set in its block's mask. If not, 2^result cells a side are clear round it.
int clear_in_block(uvec2 mask, ivec3 cell) {
    uint word = (cell.z & 2) == 0 ? mask.x : mask.y;
    int bit = (cell.x & 3) + 4 * (cell.y & 3) + 16 * (cell.z & 1);
    if (((word >> bit) & 1u) != 0u) return SOLID;
    const uint OCTANT = 0x330033u;
    return int(((word >> (bit & 10)) & OCTANT) == 0u) + int((mask.x | mask.y) == 0u);
}

// SOLID, or else the aligned cube of 2^result cells a side round the cell is empty.
int empty_around(ivec3 cell) {
    uvec2 brick = texelFetch(brick_words, cell >> 4, 0).xy;
    int octant = ((cell.x >> 3) & 1) | ((cell.y >> 2) & 2) | ((cell.z >> 1) & 4);
    if (((brick.y >> octant) & 1u) == 0u) return brick.y == 0u ? 4 : 3;
    return clear_in_block(texelFetch(block_masks, block_texel(brick, cell >> 2), 0).xy, cell);
}
