// Reads the rows of pages. voxca/compute/store/layout.py describes entries and their codes.
#pragma buffer uvec4 pool[SHARDS]
#include "store/rows.h"

#define row_of(page, row) (uint(page) * uint(PAGE_ROWS) + uint(row))
#define code_byte(code, at) uint((code) >> (at) & 255)

uvec4 load_row(PARAMS, uint at) { return LOAD_ROW(at); }

uvec4 read_row(PARAMS, ivec2 entry, int row) {
    uvec4 cells = load_row(ARGS, row_of(entry.x, row));
    if (entry.y <= 0) return cells;
    cells = cells >> code_byte(entry.y, SHIFT_AT) & code_byte(entry.y, MASK_AT) * EACH_BYTE;
    return cells * code_byte(entry.y, SCALE_AT);
}
