// Writes the winners, or one channel, of bricks in the new pool to a volume, a group a slab.
// After a step it also compares them with the old pool, and wakes what is in reach of a change.
#include "growth/pages.h"
#include "growth/results.h"
#pragma scalar int visible shown stepped

void run(PARAMS) {
    ivec2 job = jobs[group_index / SLABS];
    ivec3 place = brick_place(ARGS, job.x);
    int slab = group_index % SLABS, z = 4 * slab + local_id.z;
    clear_tally(ARGS);
    int source = page_start(int(ENTRY(job.x, side, slab).x), channels), target = page_start(job.y, channels);
    uint held = 0u, difference = 0u, heaviest = 0u, winners = 0u;
    for (int channel = 0; channel < channels; channel++) {
        int at = channel / 4 * PLANE + word_index(local_id.x, local_id.y, z);
        uint word = NEW(channel, target + at);
        if (stepped != 0) difference |= word ^ OLD(channel, source + at);
        held |= held_bits(ARGS, channel, word);
        if (shown == WINNER && channel < visible) compete(channel, word, ADDRESS(heaviest), ADDRESS(winners));
        if (shown == channel) winners = word;
    }
    ivec3 cell = place * BRICK + ivec3(4 * local_id.x, local_id.y, z);
    if (inside_bytes(ARGS, cell) != 0u) store_voxels4(types, cell.x, cell.y, cell.z, winners);
    finish_slabs(ARGS, job, place, slab, held, directions_in_reach(ARGS, difference, near_ends, z), stepped);
}
