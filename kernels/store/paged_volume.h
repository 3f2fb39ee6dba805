// Writes a brick of a paged volume. A group of PAGE_ROWS threads does it together, a row of cells each.
// With ONLY_CHANGES defined, it first reads the brick, and leaves it unstamped if it is the same.
#pragma volume atlas
#pragma buffer int volume_table volume_stamps volume_free
#pragma scalar int atlas_shift volume_version
#pragma shared int brick_being_put[3]
#pragma shared uvec4 rows_being_put[PAGE_ROWS]
#include "store/places.h"
#include "store/rows.h"

#define PUT_PAGE brick_being_put[0]
#define PUT_VARIES brick_being_put[1]
#define PUT_CHANGES brick_being_put[2]

// Neighbouring threads have neighbouring words, which a texture takes far sooner than a row each. This is where
// a thread's first word of a page lies in the atlas. Its others follow, four cells apart along z.
ivec3 first_word_of(PARAMS, int page) {
    ivec3 within = ivec3(local_id.x % 4 * 4, local_id.x / 4 % BRICK, local_id.x / (4 * BRICK));
    return corner_in_atlas(page, atlas_shift) + within;
}

#define WORD_BEING_PUT(n) word_in(rows_being_put[local_id.x / 4 + (n) * 4 * BRICK], local_id.x % 4)

#ifdef ONLY_CHANGES
bool changes_page(PARAMS, int page) {
    ivec3 at = first_word_of(ARGS, page);
    uint difference = 0u;
    for (int n = 0; n < 4; n++) {
        uint old = page < CONSTANT_PAGES ? uint(page) * EACH_BYTE : 0u;
        for (int x = 0; x < 4 && page >= CONSTANT_PAGES; x++)
            old |= load_voxel(atlas, at.x + x, at.y, at.z + 4 * n) << (8 * x);
        difference |= old ^ WORD_BEING_PUT(n);
    }
    return difference != 0u;
}
#else
bool changes_page(PARAMS, int page) { return local_id.x == 0; }
#endif

void put_brick(PARAMS, int brick, uvec4 row) {
    rows_being_put[local_id.x] = row;
    if (local_id.x == 0) {
        PUT_PAGE = int(row.x & 255u);
        PUT_VARIES = 0;
        PUT_CHANGES = 0;
    }
    sync_group();
    if (differs(row, uvec4(uint(PUT_PAGE) * EACH_BYTE))) PUT_VARIES = 1;
    if (changes_page(ARGS, volume_table[brick])) PUT_CHANGES = 1;
    sync_group();
    if (local_id.x == 0 && PUT_CHANGES != 0) {
        int old = volume_table[brick];
        if (PUT_VARIES != 0) PUT_PAGE = old >= CONSTANT_PAGES ? old : take_page(volume_free);
        else if (old >= CONSTANT_PAGES) give_page(volume_free, old);
        volume_table[brick] = PUT_PAGE;
        volume_stamps[brick] = volume_version;
    }
    sync_group();
    int page = PUT_PAGE;
    ivec3 at = first_word_of(ARGS, page);
    for (int n = 0; n < 4 && page >= CONSTANT_PAGES; n++)
        store_voxels4(atlas, at.x, at.y, at.z + 4 * n, WORD_BEING_PUT(n));
}
