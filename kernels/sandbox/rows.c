// Cuts the rows along x or z into segments, and steps each that has a restless brick, a thread a segment.
#pragma scalar int cuts
#include "sandbox/row.h"

// Whether anything in a segment could change. The loop has a fixed length, so that its loads are made together.
bool is_moving(PARAMS, ivec4 line, int low, int high) {
    int moving = 0;
    for (int j = 0; j < SEGMENT; j++) {
        int at = AT(min(low + j, high - 1)), cell = words[at], drift = words[at + DRIFT];
        moving |= is_loose(cell) ? (cell & (SUPPORTED | BURNING)) | drift : 0;
    }
    return moving != 0;
}

// Where the segments of a row start, modulo SEGMENT. Rows that lie on each other are cut out of step, so that a
// current which fades at a cut in one is at full strength in the next.
int cut_of(PARAMS, int y) { return (cuts + 16 * (y & 1) + 8 * ((y >> 1) & 1) + 3 * (y >> 2)) % SEGMENT; }

// Of two rows that lie on each other, exactly one starts a segment in each brick, and a thread takes that. In the
// first brick it also takes the short segment that each of the two may start with.
void run(PARAMS) {
    int jobs = BRICK / 2 * SLICES, home = thread_index / jobs, job = thread_index % jobs;
    if (home >= capacity || !is_wanted(ARGS, home) || status[HALTED_AT] != 0) return;
    ivec3 origin = origin_of(ARGS, home);
    ivec3 pair = origin + (AXIS == 0 ? ivec3(0, job % 8 * 2, job / 8) : ivec3(job % BRICK, job / BRICK * 2, 0));
    int first = AXIS == 0 ? origin.x : origin.z, length = AXIS == 0 ? size.x : size.z;
    for (int part = 0; part < (first == 0 ? 3 : 1); part++) {
        int upper = part == 0 ? ((cut_of(ARGS, pair.y) ^ first) / BRICK) & 1 : part - 1;
        int cut = cut_of(ARGS, pair.y + upper);
        int low = part == 0 ? first + cut % BRICK : 0, high = min(part == 0 ? low + SEGMENT : cut, length);
        if (low >= high || !in_world(ARGS, pair + ivec3(0, upper, 0))) continue;
        ivec4 line = line_through(ARGS, pair + ivec3(0, upper, 0));
        bool wanted = true, awake = false;
        for (int j = low / BRICK * BRICK; j < high; j += BRICK) {
            wanted = wanted && is_wanted(ARGS, AT(j) >> HOME_SHIFT);
            awake = awake || is_restless(ARGS, AT(j) >> HOME_SHIFT);
        }
        if (wanted && awake && is_moving(ARGS, line, low, high)) step_segment(ARGS, line, low, high, length);
    }
}
