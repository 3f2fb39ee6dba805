// Computes all the marked channels of one brick, for a small rule of one pass whose taps are all plain.
// A thread takes a row. `growth/brick` has the straight-line code.
#pragma readonly ivec4 awake
#pragma shared float weights[MOST_FUSED]
#include "growth/row.h"

#define FIRST_TAP (PULLS + MAX_WRITTEN)
#define is_marked(channels) ((mark & (channels)) != 0u)
#define NOTE(channel, row) noted_row(ARGS, job, channel, y, z, row_nearby(channel, 0, y, z), row)

void run(PARAMS) {
    int thread = local_id.x, y = thread & (BRICK - 1), z = thread >> 4;
    ivec4 listed = awake[group_item];
    uint mark = is_under_way(ARGS, AWAKE) ? uint(listed.y) : 0u;
    ivec3 place = place_of(ARGS, listed.x);
    ivec4 job = ivec4(listed.x, mark != 0u ? 0 : -1, place.x | place.y << 16, place.z);
    if (thread < rule[4 * (layer_count - 1)].y - FIRST_TAP) weights[thread] = weight_of(FIRST_TAP + thread);
    look_around(ARGS, job, 0, (1u << layer_count) - 1u);

    uvec4 rows[BRICK_CHANNELS];
    for (int channel = 0; channel < BRICK_CHANNELS; channel++) rows[channel] = uvec4(0u);
    if (READS_PACKED == 0u) {
#include "growth/brick"
    } else {
        for (uint left = mark; left != 0u; left &= left - 1u) {
            int channel = lowest_bit(left);
            uvec4 row = NOTE(channel, compute_row(ARGS, job, rule[4 * channel], 0, false, y, z));
            // A constant index keeps the array in registers.
            for (int each = 0; each < BRICK_CHANNELS; each++) rows[each] = each == channel ? row : rows[each];
        }
    }
    sync_group();
    if (thread < BRICK_CHANNELS && is_marked(1u << thread))
        finish_job(ARGS, thread, listed.z + bitCount(mark & ((1u << thread) - 1u)), source_of(thread, 0, 0, 0));
    sync_group();
    for (int channel = 0; channel < BRICK_CHANNELS; channel++) store_row(ARGS, channel, thread, rows[channel]);
}
