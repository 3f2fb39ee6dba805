// Writes the look of each cell of some bricks: its type's own, or one of that type's tones. A group takes a
// brick, and a thread a row of it. voxca/automata/growth/toning.py describes the score.
#pragma group PAGE_ROWS
#pragma readonly int wanted type_table toning cover
#pragma readonly_volume type_atlas
#pragma scalar int type_shift top
#pragma scalar ivec3 size
#pragma scalar uint seed
#include "growth/noise.h"
#include "store/paged_volume.h"

int type_at(PARAMS, ivec3 at) {
    if (min(at.x, at.z) < 0 || at.x >= size.x || at.y >= size.y || at.z >= size.z) return 0;
    int page = type_table[brick_index(size, at.x, at.y, at.z)], last = (1 << type_shift) - 1;
    if (page < CONSTANT_PAGES) return page;
    ivec3 cell = ivec3(page & last, page >> type_shift & last, page >> 2 * type_shift) * BRICK + (at & (BRICK - 1));
    return int(load_voxel(type_atlas, cell.x, cell.y, cell.z));
}

uint look_at(PARAMS, ivec3 at) {
    int type = type_at(ARGS, at), row = type * TONING_COLUMNS, count = toning[row + TONE_COUNT];
    if (count == 0) return uint(type);
    int openness = FULLY_OPEN;
    for (int i = 0; i < COVER_CELLS; i++)
        if (type_at(ARGS, at + ivec3(cover[3 * i], cover[3 * i + 1], cover[3 * i + 2])) != 0) openness -= 2;
    ivec3 waves = ivec3(toning[row + WAVES], toning[row + WAVES + 1], toning[row + WAVES + 2]);
    int noise = smooth_noise(ARGS, (at - ivec3(size.x / 2, 0, size.z / 2)) * waves, 1).x;
    int score = FULL_SCORE / 2 + toning[row + BY_DEPTH] * openness + (toning[row + BY_PATCH] * noise >> 6)
        + (toning[row + BY_HEIGHT] * (min(at.y, top) - top / 2) >> 8);
    return uint(toning[row + FIRST_TONE] + clamp(score, 0, FULL_SCORE - 1) * count / FULL_SCORE);
}

void run(PARAMS) {
    ivec3 counts = (size + (BRICK - 1)) / BRICK;
    int brick = wanted[group_index];
    ivec3 start = ivec3(brick % counts.x, brick / counts.x % counts.y, brick / (counts.x * counts.y)) * BRICK;
    uvec4 row = uvec4(0u);
    for (int x = 0; x < BRICK; x++) {
        uint look = look_at(ARGS, start + ivec3(x, local_id.x % BRICK, local_id.x / BRICK)) << (8 * (x & 3));
        row |= uvec4(x / 4 == 0 ? look : 0u, x / 4 == 1 ? look : 0u, x / 4 == 2 ? look : 0u, x / 4 == 3 ? look : 0u);
    }
    put_brick(ARGS, brick, row);
}
