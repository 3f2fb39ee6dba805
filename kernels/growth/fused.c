// A pass as straight-line code. With WHOLE it also writes types and flags.
#include "growth/pages.h"
#include "growth/sums.h"
#include "growth/results.h"

// The generated sums use these.
#define GET(c, shard, dword, dy, dz) shard[nearby(ARGS, x + (dword), y + (dy), z + (dz)) + (c) / 4 * PLANE]
#define LUCK(dword, dy, dz) \
    unpack(luck_word(ARGS, place.x * 4 + x + (dword), place.y * BRICK + y + (dy), place.z * BRICK + z + (dz)))
#define BEGIN_WORD(layer) { \
    ivec3 cell = first_cell + ivec3(0, 0, layer); \
    int at = word_index(0, 0, layer); \
    uint inside = cell.z < size.z ? first_inside : 0u, difference = 0u, heaviest = 0u, winners = 0u;
#define PUT(c, old_shard, new_shard, sums) { \
    uint word = pack(sums) & inside; \
    if ((word | (stale & 1u << c)) != 0u) new_shard[target + at + c / 4 * PLANE] = word; \
    if (WHOLE != 0) { \
        difference |= word ^ ((own & 1u << c) != 0u ? old_shard[source + at + c / 4 * PLANE] : 0u); \
        held |= held_bits(ARGS, c, word); \
        if (c < VISIBLE) compete(c, word, ADDRESS(heaviest), ADDRESS(winners)); \
    } }
#define END_WORD \
    if (difference != 0u) store_voxels4(types, cell.x, cell.y, cell.z, winners); \
    changed |= directions_in_reach(ARGS, difference, near, cell.z & 15); }

void run(PARAMS) {
    ivec2 job = jobs[group_index / (SLABS / SPAN)];
    ivec3 place = brick_place(ARGS, job.x);
    int slab = group_index % (SLABS / SPAN) * SPAN;
    int x = local_id.x, y = local_id.y, z = 4 * slab + local_id.z * SPAN;
    // Channels that are zero here need not be compared, and zeros need not be written over zeros.
    uvec2 now = ENTRY(job.x, side, z / 4), before = ENTRY(job.x, side ^ 1, z / 4);
    uint own = held_in(ARGS, now);
    uint stale = WHOLE != 0 && before.x == uint(job.y) ? before.y : 0xFFFFFFFFu;
    begin_pass(ARGS, job, place, slab, WHOLE == 0);
    uint present = present_channels, held = 0u, changed = 0u;
    int source = page_start(int(now.x), channels) + word_index(x, y, z);
    int target = page_start(job.y, channels) + word_index(x, y, z);
    ivec3 first_cell = place * BRICK + ivec3(4 * x, y, z);
    uint first_inside = inside_bytes(ARGS, first_cell);
    uvec2 near = near_ends;
#include "growth/sums"
    if (WHOLE != 0) finish_slabs(ARGS, job, place, slab, held, changed, 1);
}
