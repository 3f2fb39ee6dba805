// The cells, inside a border of wall in x and y, and the clock at which each tile last stirred.
#include "sandbox/cell.h"
#pragma group GROUP
#pragma buffer int cells, pressures, stirs
#pragma scalar ivec3 extent
#pragma scalar int clock

#define thread_index (group_index * GROUP + local_id.x)
#define MARKED (1 << 30)  // in a pressure, while a fill finds its region

int index_of(PARAMS, ivec3 at) { return (at.z * extent.y + at.y) * extent.x + at.x; }

ivec3 place_in(ivec3 sides, int index) {
    return ivec3(index % sides.x, index / sides.x % sides.y, index / sides.x / sides.y);
}

int tile_of(PARAMS, ivec3 at) {
    ivec3 tiles = (extent + (TILE - 1)) / TILE;
    return (at.z / TILE * tiles.y + at.y / TILE) * tiles.x + at.x / TILE;
}

// Another thread may stir a tile while this reads it. Either answer is right: cells at rest do not change.
bool is_awake(PARAMS, ivec3 at) { return stirs[tile_of(ARGS, at)] >= clock - PERIOD; }

void stir(PARAMS, ivec3 at) {
    int tile = tile_of(ARGS, at);
    if (stirs[tile] != clock) stirs[tile] = clock;
}

#define AXIS_STEP ivec3(AXIS == 0 ? 1 : 0, AXIS == 1 ? 1 : 0, AXIS == 2 ? 1 : 0)
#define AXIS_LENGTH (AXIS == 0 ? extent.x : AXIS == 1 ? extent.y : extent.z)
