// A world's volumes. voxca/render/scene/mirror.py describes how they are laid out.
#include "include/hit.glsl"

uniform TYPE_SAMPLER type_cells;
uniform SHADE_SAMPLER shade_cells;
uniform HEIGHTS_SAMPLER heights_cells;
uniform usampler3D type_table, shade_table, heights_table;
uniform bool type_paged, shade_paged, heights_paged;
uniform bool has_shade;
uniform ivec3 world_size;
// The cells that the cutaway keeps; without one, the whole world.
uniform ivec3 kept_low;
uniform ivec3 kept_high;

ivec3 unpacked_place(uint word) {
    return ivec3(uvec3(word) >> uvec3(0, PLACE_BITS, 2 * PLACE_BITS)) & ((1 << PLACE_BITS) - 1);
}

// Where a brick's cells lie in the texture, in bricks.
ivec3 place_of(usampler3D table, bool paged, ivec3 brick) {
    if (paged) return unpacked_place(texelFetch(table, brick, 0).r);
    return brick;
}

uint texel_of(usampler3D cells, ivec3 texel) {
    return texelFetch(cells, texel, 0).r;
}

uint texel_of(usampler2D cells, ivec3 texel) {
    return texelFetch(cells, texel.xy, 0).r;
}

// The cell must be inside the world.
uint fetch_type(ivec3 cell) {
    return texel_of(type_cells, BRICK * place_of(type_table, type_paged, cell >> 4) + (cell & 15));
}

uint fetch_shade(ivec3 cell) {
    return texel_of(shade_cells, BRICK * place_of(shade_table, shade_paged, cell >> 4) + (cell & 15));
}

uint fetch_heights(ivec3 cell) {
    return texel_of(heights_cells, BRICK * place_of(heights_table, heights_paged, cell >> 4) + (cell & 15));
}

bool is_kept(ivec3 cell) {
    return in_box(cell, kept_low, kept_high);
}

// 0 for a cell that is outside the world or cut away.
uint type_at(ivec3 cell) {
    return is_kept(cell) ? fetch_type(cell) : 0u;
}

// From 0 to 1.
float shade_at(ivec3 cell) {
    return has_shade ? float(fetch_shade(cell)) / 255.0 : 0.0;
}
