// Notes what each wanted brick holds at the start of a step, so that later kernels need not read most of them.
// A group takes a brick, and each thread four cells of every slice. `quads` is `words`, four at a time.
#pragma readonly ivec4 quads
#pragma shared int found[1]
#include "sandbox/cell.h"
#pragma group 64

bool may_move(int cell, int drift) { return is_loose(cell) && ((cell & (SUPPORTED | BURNING)) | drift) != 0; }
int any_bits(ivec4 quad) { return quad.x | quad.y | quad.z | quad.w; }

void run(PARAMS) {
    int home = group_index, notes = 0, slices = is_wanted(ARGS, home) ? SLICES : 0;
    if (local_id.x == 0) found[0] = 0;
    sync_group();
    for (int z = 0; z < slices; z++) {
        int at = ((home << HOME_SHIFT) + z * WORDS * SLICE) / 4 + local_id.x;
        ivec4 cells = quads[at], drift = quads[at + DRIFT / 4];
        int matter = any_bits(cells), heat = any_bits(quads[at + HEAT / 4]), load = any_bits(quads[at + LOAD / 4]);
        bool moving = may_move(cells.x, drift.x) || may_move(cells.y, drift.y)
            || may_move(cells.z, drift.z) || may_move(cells.w, drift.w);
        notes |= moving ? 1 << (local_id.x * 4 / BRICK) : 0;
        notes |= ((matter & RISING) != 0 ? HOLDS_RISING : 0) | (load != 0 ? HOLDS_LOAD : 0);
        notes |= ((matter & LIVELY) | high_half(heat)) != 0 ? HOLDS_LIVELY : 0;
    }
    if (notes != 0) atomicOr(found[0], notes);
    sync_group();
    if (local_id.x == 0) RECORD_OF(home, BUSY) = found[0];
    if (local_id.x < 8 && (found[0] & HOLDS_LIVELY) != 0) {  // a block may start in the brick before
        ivec3 place = origin_of(ARGS, home) - corner_of(local_id.x);
        if (in_world(ARGS, place)) RECORD_OF(home_at(ARGS, place), REACTING) = clock;
    }
}
