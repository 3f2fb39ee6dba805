// Computes all the marked channels of one brick, for a small rule of one pass whose taps are all plain.
// A thread takes half a row in each plane in turn. voxca/automata/growth/brick_emitter.py writes two includes.
#pragma readonly ivec4 awake
#pragma buffer uvec2 pool[SHARDS]
// The channels that are to be computed a second time.
#pragma shared uint again[1]
#include "store/job.h"
#include "growth/sums.h"
#include "growth/weights"

#define HALF (BRICK / 2)
#define own_half (local_id.x & 1)
#define own_y (local_id.x >> 1)

uvec2 load_half(PARAMS, int page, int x, int y, int z) {
    uint at = row_of(page, row_index(y, z));
    return LOAD_HALF(at, uint(x & 1));
}

// These two count along x in halves of a row. The cells may lie outside the brick.
#define plain_half(read, along, y, z) load_half(ARGS, source_of(read, (along) >> 1, y, z).x, along, y, z)

uvec2 read_half(PARAMS, int read, int x, int y, int z) {
    int code = source_of(read, x >> 1, y, z).y;
    uvec2 cells = plain_half(read, x, y, z);
    if (code <= 0) return cells;
    return decoded(cells, code);
}

// Stores a new half row if its channel has a page, and adds to the thread's notes on that channel: the bits
// that changed, the planes that did, and as in VALUES, the bits that are set and clear, for two cells each.
uvec4 noted(
    PARAMS, ivec4 job, bool overhangs, int z, int channel, uvec4 notes, uvec2 old, vec4 low_sums, vec4 high_sums
) {
    uvec2 cells = uvec2(pack(low_sums), pack(high_sums));
    if (overhangs) {
        int width = cells_within(ARGS, job, own_y, z) - own_half * HALF;
        cells &= uvec2(first_bytes(width), first_bytes(width - 4));
    }
    uint at = row_of(NEW_PAGE(channel), row_index(own_y, z));
    if (NEW_PAGE(channel) != 0u) STORE_HALF(at, uint(own_half), cells)
    uvec2 changed = cells ^ old;
    uint set = cells.x | cells.y, clear = ~(cells.x & cells.y);
    uint values = ((set | set >> 16) & 0xFFFFu) | ((clear | clear << 16) & 0xFFFF0000u);
    return notes | uvec4(changed, (changed.x | changed.y) != 0u ? 1u << z : 0u, values);
}

void share_notes(PARAMS, int channel, uvec4 notes) {
    uint values = notes.w | notes.w >> 8;
    add_bits(VALUES(channel), (values & 255u) | (values >> 8 & 0xFF00u));
    if (notes.z == 0u) return;
    uint xs = (nonzero_bytes(notes.x) | nonzero_bytes(notes.y) << 4) << (own_half * HALF);
    add_bits(CHANGED_XY(channel), xs | 0x10000u << own_y);
    add_bits(CHANGED_Z(channel), notes.z);
}

// It is slow, but can read packed pages.
void compute_by_table(PARAMS, ivec4 job, bool overhangs, int channel) {
    ivec4 head = rule[4 * channel];
    uvec4 notes = uvec4(0u);
    for (int z = 0; z < BRICK; z++) {
        precise vec4 low_sums = vec4(as_number(head.z)), high_sums = low_sums;
        for (int tap = head.x; tap < head.y; tap++) {
            ivec4 from = rule[4 * tap];
            ivec3 cell = ivec3(own_half * HALF, own_y, z) + from.yzw;
            uvec2 first = read_half(ARGS, from.x, cell.x >> 3, cell.y, cell.z);
            uvec2 second = read_half(ARGS, from.x, (cell.x >> 3) + 1, cell.y, cell.z);
            uvec4 cells = straddle(uvec4(first, second), uvec4(0u), cell.x & 7);
            low_sums += weight_of(tap) * unpack(cells.x);
            high_sums += weight_of(tap) * unpack(cells.y);
        }
        uvec2 old = read_half(ARGS, channel, own_half, own_y, z);
        notes = noted(ARGS, job, overhangs, z, channel, notes, old, low_sums, high_sums);
    }
    share_notes(ARGS, channel, notes);
}

void compute_fused(PARAMS, ivec4 job, bool overhangs, uint wanted) {
    int x = own_half, y = own_y;
#include "growth/brick"
}

// Results go straight to a channel's spare page. If it has none, the first turn only finds out whether it needs
// a page, and the second fills it.
void run(PARAMS) {
    int thread = local_id.x;
    ivec4 listed = awake[group_item];
    uint mark = is_under_way(ARGS, AWAKE) ? uint(listed.y) : 0u;
    ivec3 place = brick_place(brick_counts, listed.x);
    ivec4 job = ivec4(listed.x, mark != 0u ? 0 : -1, place.x | place.y << 16, place.z);
    look_around(ARGS, job, 0, 0xFFFFFFFFu >> (32 - layer_count));
    ivec3 room = size - place * BRICK;
    bool overhangs = min(room.x, min(room.y, room.z)) < BRICK;
    bool finishes = thread < layer_count && (mark >> thread & 1u) != 0u;
    if (finishes) NEW_PAGE(thread) = uint(max(-source_of(thread, 0, 0, 0).y, 0));
    if (thread == 0) again[0] = 0u;
    sync_group();

    for (int turn = 0; turn < 2; turn++) {
        uint wanted = turn == 0 ? mark : again[0], fused = READS_PACKED == 0u ? wanted & FUSED_CHANNELS : 0u;
        if (fused != 0u) compute_fused(ARGS, job, overhangs, fused);
        for (uint left = wanted & ~fused; left != 0u; left &= left - 1u)
            compute_by_table(ARGS, job, overhangs, lowest_bit(left));
        sync_group();
        if (turn == 0 && finishes) {
            ivec2 old = source_of(thread, 0, 0, 0);
            finish_job(ARGS, thread, listed.z + bitCount(mark & ((1u << thread) - 1u)), old);
            if (old.y >= 0 && NEW_PAGE(thread) >= uint(CONSTANT_PAGES)) atomicOr(again[0], 1u << thread);
        }
        sync_group();
    }
}
