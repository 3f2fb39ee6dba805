// Reads the rows of pages.
#pragma buffer uvec4 pool[SHARDS]
#include "store/rows.h"

uvec4 load_row(PARAMS, uint at) { return LOAD_ROW(at); }

uvec4 read_row(PARAMS, ivec2 entry, int row) {
    uvec4 cells = load_row(ARGS, row_of(entry.x, row));
    if (entry.y <= 0) return cells;
    return decoded(cells, entry.y);
}
