// Gives a slot to each of some bricks that has none. A thread takes a brick.
#pragma group PAGE_ROWS
#pragma buffer ivec2 entries
#pragma buffer int status table
#pragma readonly int bricks
#pragma scalar int count
#include "store/layers.h"

void run(PARAMS) {
    int row = group_index * PAGE_ROWS + local_id.x;
    if (row >= count || table[bricks[row]] != BACKGROUND_SLOT) return;
    int slot = atomicAdd(status[SLOTS], 1);
    table[bricks[row]] = slot;
    SLOT_HEADER(slot) = ivec2(bricks[row], 0);
    for (int layer = 0; layer < layer_count; layer++) ENTRY(slot, layer) = ENTRY(BACKGROUND_SLOT, layer);
}
