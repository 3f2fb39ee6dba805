// Writes the look of each cell of some bricks: its type's own, or one of that type's tones. A group takes a
// brick of a list that starts with its length. voxca/automata/growth/toning.py describes the score.
#pragma group PAGE_ROWS
#pragma readonly int wanted type_table toning cover
#pragma readonly_volume type_atlas
#pragma scalar int type_shift top
#pragma scalar ivec3 size
#pragma scalar uint seed
#pragma shared uint looks[4 * PAGE_ROWS]
#pragma shared int toned[PAGE_BYTES + 1]
#define ONLY_CHANGES
#include "growth/noise.h"
#include "store/paged_volume.h"

ivec3 cell_of(int index) { return ivec3(index % BRICK, index / BRICK % BRICK, index / PAGE_ROWS); }

int type_at(PARAMS, ivec3 at) {
    if (min(at.x, at.z) < 0 || at.x >= size.x || at.y >= size.y || at.z >= size.z) return 0;
    int page = type_table[brick_index(size, at.x, at.y, at.z)];
    if (page < CONSTANT_PAGES) return page;
    ivec3 cell = corner_in_atlas(page, type_shift) + (at & (BRICK - 1));
    return int(load_voxel(type_atlas, cell.x, cell.y, cell.z));
}

// Of a cell whose type has tones.
uint look_at(PARAMS, ivec3 at, int type) {
    int row = type * TONING_COLUMNS, count = toning[row + TONE_COUNT];
    int openness = FULLY_OPEN;
    for (int i = 0; i < COVER_CELLS; i++)
        if (type_at(ARGS, at + ivec3(cover[3 * i], cover[3 * i + 1], cover[3 * i + 2])) != 0) openness -= 2;
    ivec3 waves = ivec3(toning[row + WAVES], toning[row + WAVES + 1], toning[row + WAVES + 2]);
    int noise = smooth_noise(ARGS, (at - ivec3(size.x / 2, 0, size.z / 2)) * waves, 1).x;
    int score = FULL_SCORE / 2 + toning[row + BY_DEPTH] * openness + (toning[row + BY_PATCH] * noise >> 6)
        + (toning[row + BY_HEIGHT] * (min(at.y, top) - top / 2) >> 8);
    return uint(toning[row + FIRST_TONE] + clamp(score, 0, FULL_SCORE - 1) * count / FULL_SCORE);
}

#define TONED_COUNT toned[PAGE_BYTES]

// The cells with tones are few and scattered, so they are listed, and then shared out evenly.
void run(PARAMS) {
    int brick = wanted[1 + group_index], thread = local_id.x;
    ivec3 corner = brick_place(brick_counts, brick) * BRICK;
    if (thread == 0) TONED_COUNT = 0;
    sync_group();
    ivec3 texel = corner_in_atlas(type_table[brick], type_shift);
    for (int word = thread; word < 4 * PAGE_ROWS; word += PAGE_ROWS) {
        ivec3 at = texel + cell_of(4 * word);
        uint types = 0u;
        for (int x = 0; x < 4; x++) {
            uint type = load_voxel(type_atlas, at.x + x, at.y, at.z);
            if (toning[int(type) * TONING_COLUMNS + TONE_COUNT] == 0) types |= type << (8 * x);
            else toned[atomicAdd(TONED_COUNT, 1)] = (4 * word + x) << 8 | int(type);
        }
        looks[word] = types;
    }
    sync_group();
    for (int n = thread; n < TONED_COUNT; n += PAGE_ROWS) {
        int cell = toned[n] >> 8;
        atomicOr(looks[cell / 4], look_at(ARGS, corner + cell_of(cell), toned[n] & 255) << (8 * (cell & 3)));
    }
    sync_group();
    put_brick(ARGS, brick, uvec4(looks[4 * thread], looks[4 * thread + 1], looks[4 * thread + 2], looks[4 * thread + 3]));
}
