// Writes to a paged volume, for each cell of some slots, the first of the heaviest of some channels or, if
// there is only one, its value. A group takes a slot, and clears its stale flag.
#pragma group PAGE_ROWS
#pragma buffer ivec2 entries
#pragma readonly int slots
#pragma scalar int first_channel channel_count
#include "store/layers.h"
#include "store/pool.h"
#include "store/paged_volume.h"

void run(PARAMS) {
    int slot = slots[group_index], brick = SLOT_HEADER(slot).x;
    uvec4 heaviest = read_row(ARGS, ENTRY(slot, first_channel), local_id.x), winners = uvec4(0u);
    for (int channel = 1; channel < channel_count; channel++) {
        uvec4 row = read_row(ARGS, ENTRY(slot, first_channel + channel), local_id.x), wins = greater(row, heaviest);
        heaviest = (row & wins) | (heaviest & ~wins);
        winners = (uint(channel) * EACH_BYTE & wins) | (winners & ~wins);
    }
    put_brick(ARGS, brick, channel_count == 1 ? heaviest : winners);
    if (local_id.x == 0 && channel_count > 1) SLOT_HEADER(slot).y = 0;
}
