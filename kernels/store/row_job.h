// For a kernel whose group takes one job, and whose threads take whole rows.
#include "store/job.h"
#include "store/pool.h"

#define row_nearby(read, side, y, z) read_row(ARGS, source_of(read, side, y, z), row_index(y, z))

ivec4 take_job(PARAMS) {
    ivec4 job = jobs[group_item];
    return is_under_way(ARGS, JOBS) ? job : ivec4(0, -1, 0, 0);
}

// Clears the cells of a new row that lie outside the grid, and records how it differs from the old.
uvec4 noted_row(PARAMS, ivec4 job, int y, int z, uvec4 old, uvec4 row) {
    int width = cells_within(ARGS, job, y, z);
    if (width < BRICK)
        row &= uvec4(first_bytes(width), first_bytes(width - 4), first_bytes(width - 8), first_bytes(width - 12));
    if (differs(row, old)) {
        add_bits(CHANGED_XY(0), nonzero_cells(row ^ old) | 0x10000u << y);
        add_bits(CHANGED_Z(0), 1u << z);
    }
    uint value = row.x & 255u;
    add_bits(VALUES(0), differs(row, uvec4(value * EACH_BYTE)) ? 0xFFFFu : value | (value ^ 255u) << 8);
    return row;
}

void store_row(PARAMS, int index, uvec4 row) {
    uint at = row_of(NEW_PAGE(0), index);
    if (NEW_PAGE(0) >= uint(CONSTANT_PAGES)) STORE_ROW(at, row)
}
