// Finds the least value above 0, and the greatest, in each of some pages. A group takes a page.
#pragma group PAGE_ROWS
#pragma readonly int pages
#pragma buffer int ranges
#pragma shared int range[2]
#include "store/pool.h"

void run(PARAMS) {
    if (local_id.x < 2) range[local_id.x] = local_id.x == 0 ? 255 : 0;
    sync_group();
    uvec4 row = read_row(ARGS, ivec2(pages[group_index], 0), local_id.x);
    int least = 255, most = 0;
    for (int x = 0; x < BRICK; x++) {
        int value = cell_in(row, x);
        least = value > 0 ? min(least, value) : least;
        most = max(most, value);
    }
    if (least < range[0]) atomicMin(range[0], least);
    if (most > range[1]) atomicMax(range[1], most);
    sync_group();
    if (local_id.x < 2) ranges[2 * group_index + local_id.x] = range[local_id.x];
}
