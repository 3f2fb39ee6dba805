// Packs some layers of a brick into one page, which may be the page of one of them. A group takes a brick.
#pragma group PAGE_ROWS
// For each layer: its old entry and its new one. A brick's layers run from one start to the next.
#pragma readonly ivec4 moves
#pragma readonly int starts
#include "store/pool.h"

void run(PARAMS) {
    uvec4 row = uvec4(0u);
    for (int each = starts[group_index]; each < starts[group_index + 1]; each++) {
        ivec4 move = moves[each];
        row |= read_row(ARGS, move.xy, local_id.x) / code_byte(move.w, SCALE_AT) << code_byte(move.w, SHIFT_AT);
    }
    uint at = row_of(moves[starts[group_index]].z, local_id.x);
    STORE_ROW(at, row)
}
