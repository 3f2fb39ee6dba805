// Cuts the rows along x or z into segments, and steps each that has a restless brick, a thread a segment.
#pragma scalar int cuts
#pragma buffer int status
#pragma buffer ivec4 quads
#include "sandbox/row.h"

#define STRIDE (AXIS == 0 ? 1 : WORDS * SLICE)

// Where the cell at `j` is stored. `firsts` has the row's first cell in each brick from that of `low`.
int place_of(ivec3 firsts, int low, int j) {
    int brick = (j >> 4) - (low >> 4);
    return (brick == 0 ? firsts.x : brick == 1 ? firsts.y : firsts.z) + (j & 15) * STRIDE;
}

// Copies a segment. Along x the threads of a group are far apart in memory, so each loads four cells at once.
void stage_segment(PARAMS, ivec3 firsts, int low, int high) {
#if AXIS == 0
    for (int i = 0; i <= SEGMENT; i += 4) {
        int first = (low & -4) + i, at = place_of(firsts, low, min(first, (high - 1) & -4));
        for (int word = 0; word < WORDS; word++) {
            ivec4 quad = quads[(at + word * SLICE) >> 2];
            if (first >= low && first < high) WORD_OF(AT(first), word) = quad.x;
            if (first + 1 >= low && first + 1 < high) WORD_OF(AT(first + 1), word) = quad.y;
            if (first + 2 >= low && first + 2 < high) WORD_OF(AT(first + 2), word) = quad.z;
            if (first + 3 < high) WORD_OF(AT(first + 3), word) = quad.w;
        }
    }
#else
    for (int i = 0; i < SEGMENT; i++) {
        int at = place_of(firsts, low, min(low + i, high - 1));
        stage(ARGS, low + i, stored_cell(ARGS, at));
        LOAD_OF(AT(low + i)) = words[at + LOAD];
    }
#endif
}

void store_segment(PARAMS, ivec3 firsts, int low, int high) {
    int stirred = 0;
    for (int j = low; j < high; j++) {
        int at = place_of(firsts, low, j), from = AT(j), changed = MATTER_OF(from);
        if (AXIS == 0 && (j & 3) == 0 && j + 3 < high) {
            for (int word = 0; word < WORDS; word++) {
                ivec4 quad = ivec4(WORD_OF(from, word), WORD_OF(AT(j + 1), word),
                                   WORD_OF(AT(j + 2), word), WORD_OF(AT(j + 3), word));
                if (word == MATTER) changed = quad.x | quad.y | quad.z | quad.w;
                if (changed < 0) quads[(at + word * SLICE) >> 2] = word == MATTER ? quad & ~CHANGED : quad;
            }
            j += 3;
        } else if (changed < 0) {
            store_cell(ARGS, at, staged_cell(ARGS, from));
            if (LOAD_OF(from) != 0) words[at + LOAD] = LOAD_OF(from);
        }
        if (changed < 0) stirred |= 1 << ((j >> 4) - (low >> 4));
    }
    for (int brick = 0; brick < 3; brick++)
        if (((stirred >> brick) & 1) != 0) stir(ARGS, place_of(firsts, 0, brick * BRICK));
}

void step_stored(PARAMS, ivec4 line, ivec3 firsts, int low, int high, int length) {
    stage_segment(ARGS, firsts, low, high);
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
    store_segment(ARGS, firsts, low, high);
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
    if (wanted && awake && busy) step_stored(ARGS, line, firsts, low, high, length);
}
