// Steps each segment of a row that has a restless brick.
//
// The threads of a segment each look at SHARE cells, and pool what they find as masks with a bit for each cell. Then
// they deal out the work whose order does not matter: chains, and runs of cells that may touch each other as they move.
#include "sandbox/segments.h"

#pragma shared int any_due[1]
#pragma shared ivec4 lines[ABREAST]
#pragma shared ivec4 places[ABREAST]  // `firsts`, and then the first cell times 64 plus the number of cells
#pragma shared uint findings[6 * ABREAST]
#define FOUND(which) findings[(which) * ABREAST + own_lane]
#define CONTENTS 0  // HAS_BLAST, and the KIND_BITS that are set in any liquid, and above those, that are clear in any
#define CHAIN_STARTS 1
#define DUE 2  // one for each sweep
#define TOUCHING 4  // one for each sweep: a move may cross from this cell to the one ahead
#define HAS_BLAST 1
#define SHARE (SEGMENT / PARTS)

// One thread decides for a segment, since other groups stir bricks meanwhile. If it has nothing to do, it has no cells.
void find_segment(PARAMS) {
    places[own_lane] = ivec4(0, 0, 0, 0);
    for (int which = 0; which < 6; which++) FOUND(which) = 0u;
    ivec4 segment = own_segment(ARGS);
    int low = AXIS == 0 ? segment.x : segment.z, high = min(segment.w, LENGTH);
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
    if (!wanted || !awake || !busy) return;
    lines[own_lane] = line;
    places[own_lane] = ivec4(firsts.x, firsts.y, firsts.z, low * 64 + high - low);
    any_due[0] = 1;
}

// The bits of a mask that fall to this thread, when they are dealt out in turn.
uint dealt(PARAMS, uint bits) {
    uint own = 0u;
    for (int turn = 0; bits != 0u; turn++) {
        own |= (turn & (PARTS - 1)) == part_index ? bits & (0u - bits) : 0u;
        bits &= bits - 1u;
    }
    return own;
}

void press_together(PARAMS, ivec4 line, int low, int high) {
    int first = low + SHARE * part_index, contents = 0;
    uint starts = 0u;
    for (int j = first; j < min(first + SHARE, high); j++) {
        int cell = MATTER_OF(AT(j));
        if (phase_of(cell) == LIQUID) contents |= (cell & KIND_BITS) | (~cell & KIND_BITS) << 16;
        if ((cell & STATE_BITS) == traits[BLAST_STATE]) contents |= HAS_BLAST;
        if (starts_chain(ARGS, j, low)) starts |= 1u << (j - low);
    }
    if (contents != 0) atomicOr(FOUND(CONTENTS), uint(contents));
    if (starts != 0u) atomicOr(FOUND(CHAIN_STARTS), starts);
    sync_group();
    for (starts = dealt(ARGS, FOUND(CHAIN_STARTS)); starts != 0u; starts &= starts - 1u)
        press_chain(ARGS, line, low + lowest_bit(starts), low, high, LENGTH);
    sync_group();
}

// Here the bits count from the front. A blast's push passes from each cell to the next, so it makes one run of all.
void sweep_together(PARAMS, ivec4 line, int low, int high, int number) {
    int way = ((line.w + number) & 1) * 2 - 1, front = way > 0 ? high - 1 : low, rounding = rounding_of(ARGS, line);
    int contents = int(FOUND(CONTENTS));
    bool blasted = (contents & HAS_BLAST) != 0, several_liquids = (contents & (contents >> 16)) != 0;
    uint due = 0u, touching = 0u;
    for (int i = SHARE * part_index; i < min(SHARE * (part_index + 1), high - low); i++) {
        int reach = blasted ? 1 : begin_turn(ARGS, front - way * i, way, several_liquids, rounding);
        int last = max(i + 1 - reach, 0);
        due |= reach > 0 ? 1u << i : 0u;
        touching |= reach > 0 ? (2u << i) - (1u << last) : 0u;
    }
    if (due != 0u) {
        atomicOr(FOUND(DUE + number), due);
        atomicOr(FOUND(TOUCHING + number), touching);
    }
    sync_group();
    touching = FOUND(TOUCHING + number);
    uint runs = touching & ~(touching + dealt(ARGS, touching & ~(touching << 1)));  // a carry clears each own run
    sweep(ARGS, line, low, high, LENGTH, way, FOUND(DUE + number) & runs, blasted);
    sync_group();
}

void run(PARAMS) {
    if (local_id.x == 0) any_due[0] = 0;
    sync_group();
    if (part_index == 0) find_segment(ARGS);
    sync_group();
#ifndef POCL_DEVICE_ADDRESS_BITS  // PoCL can miscompile a barrier that follows a return
    if (any_due[0] == 0) return;
#endif
    ivec4 line = lines[own_lane], place = places[own_lane];
    int low = place.w >> 6, high = low + (place.w & 63);
    stage_segment(ARGS, place.xyz, low, high);
    sync_group();
    press_together(ARGS, line, low, high);
    for (int number = 0; number < 2; number++) sweep_together(ARGS, line, low, high, number);
    store_segment(ARGS, place.xyz, low, high);
}
