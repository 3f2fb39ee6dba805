// Reads the brickmap. voxca/render/scene/brickmap.py describes it.
#include "include/volume.glsl"

uniform isampler3D brick_words;
uniform usampler3D block_masks;
uniform sampler3D brick_density;
#if HAS_CLEAR
uniform usampler3D opaque_masks;
#else
#define opaque_masks block_masks
#endif
layout(std140) uniform Bounds {
    ivec4 solid_low, solid_high, gas_low, gas_high, light_low, light_high;
};

const int STOP = -1;

// STOP if a cell's bit is set in a block's mask. If not, nor is any in the cube of 2^result cells round it.
int gap_in_block(uvec2 mask, ivec3 cell) {
    uint word = (cell.z & 2) == 0 ? mask.x : mask.y;
    int bit = (cell.x & 3) + 4 * (cell.y & 3) + 16 * (cell.z & 1);
    if (((word >> bit) & 1u) != 0u) return STOP;
    const uint OCTANT = 0x330033u;
    return int(((word >> (bit & 10)) & OCTANT) == 0u) + int((mask.x | mask.y) == 0u);
}

// STOP if the cell has a surface. If not, nor has any in the aligned cube of 2^result cells round it.
// `type` is the cell's, if it has a surface. It is read beside the mask, so that a ray waits for the two at once.
int gap_in_air(ivec3 cell, out uint type) {
    ivec4 brick = texelFetch(brick_words, cell >> 4, 0);
    int octant = ((cell.x >> 3) & 1) | ((cell.y >> 2) & 2) | ((cell.z >> 1) & 4);
    type = 0u;
    if (((brick.w >> octant) & 1) == 0) return (brick.w & 255) == 0 ? 4 : 3;
    type = texel_of(type_cells, 4 * brick.xyz + cell);
    return gap_in_block(texelFetch(block_masks, brick.xyz + (cell >> 2), 0).xy, cell);
}

// The same from inside a clear body: STOP if the cell is not clear.
int gap_in_clear(ivec3 cell) {
    ivec4 brick = texelFetch(brick_words, cell >> 4, 0);
    if (brick.w == 0) return STOP;
    ivec3 block = brick.xyz + (cell >> 2);
    return gap_in_block(~texelFetch(block_masks, block, 0).xy | texelFetch(opaque_masks, block, 0).xy, cell);
}

bool is_opaque(ivec3 cell) {
    ivec3 inside = clamp(cell, ivec3(0), world_size - 1);
    ivec4 brick = texelFetch(brick_words, inside >> 4, 0);
    uvec2 mask = texelFetch(opaque_masks, brick.w == 0 ? ivec3(0) : brick.xyz + (inside >> 2), 0).xy;
    return is_kept(cell) && brick.w != 0 && gap_in_block(mask, cell) == STOP;
}
