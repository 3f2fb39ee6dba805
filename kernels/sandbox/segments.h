// Cuts the rows along x or z into segments, and copies them to and from `staged`. A group takes ABREAST segments, and
// PARTS threads share each.
#pragma scalar int cuts
#pragma buffer int status
#pragma buffer ivec4 quads
#include "sandbox/row.h"

#define segment_index (group_index * ABREAST + own_lane)
#define LENGTH (AXIS == 0 ? size.x : size.z)
#define STRIDE (AXIS == 0 ? 1 : WORDS * SLICE)
#define AT_ONCE (AXIS == 0 ? 4 : 1)  // cells that one store can take

// Where the segments of a row start, modulo SEGMENT. Rows that lie on each other are cut out of step, so that a
// current which fades at a cut in one is at full strength in the next.
int cut_of(PARAMS, int y) { return (cuts + 16 * (y & 1) + 8 * ((y >> 1) & 1) + 3 * (y >> 2)) % SEGMENT; }

// The first cell of this thread's segment, and its end along the row. It may be outside the world.
//
// First come the short segments that rows may start with. Then, of two rows that lie on each other,
// exactly one starts a segment in each brick.
ivec4 own_segment(PARAMS) {
    int across = AXIS == 0 ? size.z : size.x, index = segment_index - across * size.y;
    if (index < 0) {
        int y = segment_index / across, side = segment_index % across;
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

// Where the cell at `j` is stored. `firsts` has the row's first cell in each brick from that of `low`.
int place_of(ivec3 firsts, int low, int j) {
    int brick = (j >> 4) - (low >> 4);
    return (brick == 0 ? firsts.x : brick == 1 ? firsts.y : firsts.z) + (j & 15) * STRIDE;
}

ivec4 stored_words(PARAMS, int at) { return ivec4(words[at], words[at + DRIFT], words[at + HEAT], words[at + LOAD]); }

void stage_words(PARAMS, int j, ivec4 cell) {
    stage(ARGS, j, cell.xyz);
    LOAD_OF(AT(j)) = cell.w;
}

// Copies this thread's share of a segment. All of its loads are under way before it waits for the first.
void stage_segment(PARAMS, ivec3 firsts, int low, int high) {
#if AXIS == 0
    for (int first = (low & -4) + 4 * part_index; first < high; first += 4 * PARTS) {
        int at = place_of(firsts, low, first) >> 2;
        ivec4 cell = quads[at], drift = quads[at + DRIFT / 4], heat = quads[at + HEAT / 4], load = quads[at + LOAD / 4];
        if (first >= low) stage_words(ARGS, first, ivec4(cell.x, drift.x, heat.x, load.x));
        if (first + 1 >= low && first + 1 < high) stage_words(ARGS, first + 1, ivec4(cell.y, drift.y, heat.y, load.y));
        if (first + 2 >= low && first + 2 < high) stage_words(ARGS, first + 2, ivec4(cell.z, drift.z, heat.z, load.z));
        if (first + 3 < high) stage_words(ARGS, first + 3, ivec4(cell.w, drift.w, heat.w, load.w));
    }
#else
    for (int first = low + 4 * part_index; first < high; first += 4 * PARTS) {
        ivec4 a = stored_words(ARGS, place_of(firsts, low, first));
        ivec4 b = stored_words(ARGS, place_of(firsts, low, min(first + 1, high - 1)));
        ivec4 c = stored_words(ARGS, place_of(firsts, low, min(first + 2, high - 1)));
        ivec4 d = stored_words(ARGS, place_of(firsts, low, min(first + 3, high - 1)));
        stage_words(ARGS, first, a);
        stage_words(ARGS, first + 1, b);
        stage_words(ARGS, first + 2, c);
        stage_words(ARGS, first + 3, d);
    }
#endif
}

void store_segment(PARAMS, ivec3 firsts, int low, int high) {
    for (int first = (low & -AT_ONCE) + AT_ONCE * part_index; first < high; first += AT_ONCE * PARTS) {
        int at = place_of(firsts, low, first), changed = 0;
        if (AXIS == 0 && first >= low && first + 3 < high) {
            for (int word = 0; word < WORDS; word++) {
                ivec4 quad = ivec4(WORD_OF(AT(first), word), WORD_OF(AT(first + 1), word),
                                   WORD_OF(AT(first + 2), word), WORD_OF(AT(first + 3), word));
                if (word == MATTER) changed = quad.x | quad.y | quad.z | quad.w;
                if (changed < 0) quads[(at + word * SLICE) >> 2] = word == MATTER ? quad & ~CHANGED : quad;
            }
        } else {
            for (int j = max(first, low); j < min(first + AT_ONCE, high); j++) {
                if (MATTER_OF(AT(j)) >= 0) continue;
                changed = CHANGED;
                store_cell(ARGS, at + j - first, staged_cell(ARGS, AT(j)));
                if (LOAD_OF(AT(j)) != 0) words[at + j - first + LOAD] = LOAD_OF(AT(j));
            }
        }
        if (changed < 0) stir(ARGS, at);
    }
}
