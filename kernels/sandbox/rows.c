// Cuts the rows along x or z into segments, and steps each that has a restless brick, a thread a segment.
#pragma scalar int cuts
#pragma buffer int status
#include "sandbox/row.h"

#define STRIDE (AXIS == 0 ? 1 : WORDS * SLICE)

// Where the cell at `j` is stored. `firsts` has the row's first cell in each brick from that of `low`.
int place_of(ivec3 firsts, int low, int j) {
    int brick = (j >> 4) - (low >> 4);
    return (brick == 0 ? firsts.x : brick == 1 ? firsts.y : firsts.z) + (j & 15) * STRIDE;
}

void step_stored(PARAMS, ivec4 line, int low, int high, int length) {
    uint chained = 0u;
    bool blasted = false, moving = false;
    int blast = traits[BLAST_STATE];
    for (int j = low; j < high; j++) {
        int at = AT(j), cell = MATTER_OF(at);
        chained |= in_chain(ARGS, at) ? 1u << (j - low) : 0u;
        blasted = blasted || (cell & STATE_BITS) == blast;
        moving = moving || (is_loose(cell) && ((cell & SUPPORTED) | velocity(ARGS, at, AXIS)) != 0);
    }
    if (!moving && !blasted) return;
    step_segment(ARGS, line, low, high, length, chained, blasted);
}

// Where the segments of a row start, modulo SEGMENT. Rows that lie on each other are cut out of step, so that a
// current which fades at a cut in one is at full strength in the next.
int cut_of(PARAMS, int y) { return (cuts + 16 * (y & 1) + 8 * ((y >> 1) & 1) + 3 * (y >> 2)) % SEGMENT; }

// The first cell of this thread's segment, and its end along the row. It may be outside the world.
//
// The first threads take the short segment that each row may start with. Then, of two rows that lie on each other,
// exactly one starts a segment in each brick.
ivec4 own_segment(PARAMS) {
    int across = AXIS == 0 ? size.z : size.x, index = thread_index - across * size.y;
    if (index < 0) {
        int y = thread_index / across, side = thread_index % across;
        return ivec4(AXIS == 0 ? 0 : side, y, AXIS == 0 ? side : 0, cut_of(ARGS, y));
    }
    int jobs = BRICK / 2 * SLICES, home = index / jobs, side = index % SLICES;
    if (home >= capacity || !is_wanted(ARGS, home)) return ivec4(0, 0, 0, 0);
    ivec3 origin = origin_of(ARGS, home);
    int first = AXIS == 0 ? origin.x : origin.z, y = origin.y + index % jobs / SLICES * 2;
    y += ((cut_of(ARGS, y) ^ first) / BRICK) & 1;
    int low = first + cut_of(ARGS, y) % BRICK;
    return ivec4(AXIS == 0 ? low : origin.x + side, y, AXIS == 0 ? origin.z + side : low, low + SEGMENT);
}

void run(PARAMS) {
    ivec4 segment = own_segment(ARGS);
    int length = AXIS == 0 ? size.x : size.z, low = AXIS == 0 ? segment.x : segment.z, high = min(segment.w, length);
    if (low >= high || !in_world(ARGS, segment.xyz) || status[HALTED_AT] != 0) return;
    ivec4 line = line_through(ARGS, segment.xyz);
    ivec3 firsts = ivec3(STORED_AT(low & -BRICK), STORED_AT(min(low + BRICK, high - 1) & -BRICK),
                         STORED_AT((high - 1) & -BRICK));
    bool wanted = true, awake = false, busy = false;
    for (int brick = 0; brick < 3; brick++) {
        int home = place_of(firsts, 0, brick * BRICK) >> HOME_SHIFT;
        wanted = is_wanted(ARGS, home) && wanted;
        awake = is_restless(ARGS, home) || awake;
        busy = may_hold(ARGS, home, 1 << (line.y & 15)) || busy;
    }
    if (wanted && awake && busy) step_stored(ARGS, line, low, high, length);
}
