// Fills each new home from the layers of its closed brick, a group a home.
#pragma readonly int table
#pragma readonly ivec2 entries
#pragma scalar int layer_count
#include "sandbox/cell.h"
#include "store/pool.h"

// A row of one layer. store/layers.h describes the slots.
uvec4 layer_row(PARAMS, int slot, int layer, int row) {
    return read_row(ARGS, entries[slot * (FIRST_LAYER + layer_count) + FIRST_LAYER + layer], row);
}

int at_rest(int cell) { return cell | (phase_of(cell) == POWDER ? FOOTING : phase_of(cell) == LIQUID ? SUPPORTED : 0); }

void run(PARAMS) {
    int home = group_index;
    if (RECORD_OF(home, PACKED) == 0) return;
    int slot = table[RECORD_OF(home, BRICK_HELD)];
    for (int row = local_id.x; row < BRICK * BRICK; row += GROUP) {
        int first = (home << HOME_SHIFT) + row / BRICK * (WORDS * SLICE) + row % BRICK * BRICK;
        uvec4 kinds = layer_row(ARGS, slot, 0, row);
        for (int word = 0; word < WORDS; word++) {
            uvec4 a = layer_row(ARGS, slot, 1 + 4 * word, row), b = layer_row(ARGS, slot, 2 + 4 * word, row);
            uvec4 c = layer_row(ARGS, slot, 3 + 4 * word, row), d = layer_row(ARGS, slot, 4 + 4 * word, row);
            for (int x = 0; x < BRICK; x++) {
                int state = cell_in(kinds, x) << KIND_SHIFT;
                int fresh = word == 0 ? at_rest(trait_of(ARGS, state, FRESH)) : 0;
                int difference = cell_in(a, x) | cell_in(b, x) << 8 | cell_in(c, x) << 16 | cell_in(d, x) << 24;
                words[first + word * SLICE + x] = fresh ^ difference;
            }
        }
    }
}
