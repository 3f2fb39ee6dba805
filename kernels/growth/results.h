// What follows from a brick's new cells: their types, its table entry, and the bricks to wake.
#pragma volume types
// A byte for each channel.
#pragma scalar uvec4 background
// 0 if no report is wanted.
#pragma scalar uint report_number
#include "growth/report.h"

#define HIGH_BITS 0x80808080u

uint background_word(PARAMS, int channel) {
    uint four = channel < 4 ? background.x : channel < 8 ? background.y : channel < 12 ? background.z : background.w;
    return (four >> (8 * (channel & 3)) & 255u) * 0x01010101u;
}

uint held_bits(PARAMS, int channel, uint word) {
    return (word != 0u ? 1u << channel : 0u) | (word != background_word(ARGS, channel) ? uint(VARIED) : 0u);
}

// In each of four cells, the channel wins if it is heavier than all before it.
void compete(int channel, uint word, OUT(uint, heaviest), OUT(uint, winners)) {
    uint best = REF(heaviest);
    uint low_not_above = (best | HIGH_BITS) - (word & ~HIGH_BITS);
    uint above = ((word & ~best) | (~(word ^ best) & ~low_not_above)) & HIGH_BITS;
    uint wins = (above >> 7) * 255u;
    REF(heaviest) = (word & wins) | (best & ~wins);
    REF(winners) = (uint(channel) * 0x01010101u & wins) | (REF(winners) & ~wins);
}

// The bytes of this invocation's words that the bricks before and after it along x can read.
#define near_ends uvec2(first_bytes(reach.x - 4 * local_id.x), ~first_bytes(BRICK - reach.x - 4 * local_id.x))

// A bit for each of the 27 bricks within reach of the bytes that differ in a word of layer z.
uint directions_in_reach(PARAMS, uint difference, uvec2 near, int z) {
    int y = local_id.y;
    uint along_x = min(difference & near.x, 1u) + 2u * min(difference, 1u) + 4u * min(difference & near.y, 1u);
    uint along_y = (y < reach.y ? 1u : 0u) | 8u | (y >= BRICK - reach.y ? 64u : 0u);
    uint along_z = (z < reach.z ? 1u : 0u) | 512u | (z >= BRICK - reach.z ? 262144u : 0u);
    return along_x * along_y * along_z;
}

void finish_slabs(PARAMS, ivec2 job, ivec3 place, int slab, uint held, uint changed, int after_step) {
    // A brick that has just left the shared page must be written on both sides before it can sleep.
    if (after_step != 0 && ENTRY(job.x, side, slab).x != uint(job.y)) changed |= 1u << 13;
    if ((held & ~HELD) != 0u) atomicOr(HELD, held);
    if ((changed & ~CHANGED) != 0u) atomicOr(CHANGED, changed);
    sync_group();
    if (thread < SPAN) ENTRY(job.x, side ^ after_step, slab + thread) = uvec2(uint(job.y), HELD);
    if (thread == 0 && (CHANGED != 0u || after_step == 0))
        touch_brick(types, place.x * BRICK, place.y * BRICK, place.z * BRICK);
    if (report_number != 0u && thread < 27 && (CHANGED >> thread & 1u) != 0u) {
        int brick = neighbour(ARGS, place, thread);
        int listed = 1 + brick_counts.x * brick_counts.y * brick_counts.z + brick;
        if (brick >= 0 && atomicExchange(report[listed], report_number) != report_number) list_brick(ARGS, brick);
    }
}
