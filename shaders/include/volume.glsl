// A world's volumes. Those of depth 1 are 2D textures.
#if FLAT
#define Volume usampler2D
#define fetch_cell(volume, cell) texelFetch(volume, (cell).xy, 0).r
#else
#define Volume usampler3D
#define fetch_cell(volume, cell) texelFetch(volume, cell, 0).r
#endif

uniform Volume type_volume;
uniform Volume shade_volume;
uniform Volume relief_volume;
uniform bool has_shade;
uniform bool has_relief;
uniform ivec3 world_size;
// The cells that the cutaway keeps; without one, the whole world.
uniform ivec3 kept_low;
uniform ivec3 kept_high;

bool in_box(ivec3 cell, ivec3 low, ivec3 high) {
    return all(greaterThanEqual(cell, low)) && all(lessThan(cell, high));
}

bool is_kept(ivec3 cell) {
    return in_box(cell, kept_low, kept_high);
}

// 0 for a cell that is outside the world or cut away.
uint type_at(ivec3 cell) {
    return is_kept(cell) ? fetch_cell(type_volume, cell) : 0u;
}

// From 0 to 1.
float shade_at(ivec3 cell) {
    return has_shade ? float(fetch_cell(shade_volume, cell)) / 255.0 : 0.0;
}
