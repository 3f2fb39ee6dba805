// Writes the palette index and the shade of each cell in the tiles that have stirred.
#include "sandbox/grid.h"
#pragma volume types, shade
#pragma scalar int since, side_on

ivec2 look_of(PARAMS, int at) {
    int cell = cells[at], mass = mass_in(cell);
    if (cell < 0) return ivec2(kind_of(cell), ((cell & AGE_MASK) >> AGE_SHIFT) * 36);
    if (mass >= HALF) return ivec2(kind_of(cell), 255 - 255 * 1024 / (1024 + (pressures[at] >> 7)));
    if (side_on != 0 && mass > 0) return ivec2(WATER_FILM + kind_of(cell) - WATER, mass * 256 / HALF);
    return ivec2(mass >= 2 * FILM ? kind_of(cell) : AIR, 0);
}

void run(PARAMS) {
    ivec3 at = place_in(types_size, thread_index), bordered = at + ivec3(1, 1, 0);
    if (at.z >= extent.z || stirs[tile_of(ARGS, bordered)] < since) return;
    ivec2 look = look_of(ARGS, index_of(ARGS, bordered));
    if (load_voxel(types, at.x, at.y, at.z) != uint(look.x)) {
        store_voxel(types, at.x, at.y, at.z, uint(look.x));
        touch_brick(types, at.x, at.y, at.z);
    }
    if (load_voxel(shade, at.x, at.y, at.z) != uint(look.y)) {
        store_voxel(shade, at.x, at.y, at.z, uint(look.y));
        touch_brick(shade, at.x, at.y, at.z);
    }
}
