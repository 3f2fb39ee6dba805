// Writes a brick of a paged volume. A group of PAGE_ROWS threads does it together, a row of cells each.
#pragma volume atlas
#pragma buffer int volume_table volume_stamps volume_free
#pragma scalar int atlas_shift volume_version
#pragma shared int brick_being_put[2]
#pragma shared uvec4 rows_being_put[PAGE_ROWS]
#include "store/rows.h"

#define PUT_PAGE brick_being_put[0]
#define PUT_VARIES brick_being_put[1]

void put_brick(PARAMS, int brick, uvec4 row) {
    rows_being_put[local_id.x] = row;
    if (local_id.x == 0) {
        PUT_PAGE = int(row.x & 255u);
        PUT_VARIES = 0;
    }
    sync_group();
    if (differs(row, uvec4(uint(PUT_PAGE) * EACH_BYTE))) PUT_VARIES = 1;
    sync_group();
    if (local_id.x == 0) {
        int old = volume_table[brick];
        if (PUT_VARIES != 0) PUT_PAGE = old >= CONSTANT_PAGES ? old : take_page(volume_free);
        else if (old >= CONSTANT_PAGES) give_page(volume_free, old);
        volume_table[brick] = PUT_PAGE;
        volume_stamps[brick] = volume_version;
    }
    sync_group();
    int page = PUT_PAGE, last = (1 << atlas_shift) - 1;
    // Neighbouring threads store neighbouring words, which a texture takes far sooner than a row each.
    int word = local_id.x % 4, y = local_id.x / 4 % BRICK;
    ivec3 corner = ivec3(page & last, page >> atlas_shift & last, page >> 2 * atlas_shift) * BRICK;
    for (int z = local_id.x / (4 * BRICK); z < BRICK && page >= CONSTANT_PAGES; z += 4)
        store_voxels4(atlas, corner.x + 4 * word, corner.y + y, corner.z + z, word_in(rows_being_put[z * BRICK + y], word));
}
