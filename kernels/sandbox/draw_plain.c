// Draws some plain bricks into a paged volume, from their kinds in the store. A group takes a brick.
#pragma group PAGE_ROWS
#pragma readonly int table chosen
#pragma readonly ivec2 entries
// The value for every cell but air, or 0 for each cell's kind; and a mask for the result.
#pragma scalar int value mask
#define ONLY_CHANGES
#include "store/layers.h"
#include "store/pool.h"
#include "store/paged_volume.h"

void run(PARAMS) {
    int brick = chosen[group_index];
    uvec4 row = read_row(ARGS, ENTRY(table[brick], 0), local_id.x);
    if (value != 0) row = greater(row, uvec4(0u)) & uint(value) * EACH_BYTE;
    put_brick(ARGS, brick, row & uint(mask) * EACH_BYTE);
}
