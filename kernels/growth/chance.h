// What a tap's window tests: the luck of the cell read or, in a steering pass, where a tip there slides.
#include "growth/noise.h"
#pragma scalar uint seed
#pragma scalar ivec3 luck_shift

#define luck_word(number) hash_pair(plane, uint(cell.y * LUCK_ROW + (((x >> 2) + (number)) & (LUCK_ROW - 1))))

// Of the 16 cells along x from one.
uvec4 luck_from(PARAMS, ivec3 cell) {
    int x = cell.x + luck_shift.x;
    uint plane = hash_pair(seed, uint((cell.z + luck_shift.z) & (LUCK_WRAP - 1)));
    return straddle(uvec4(luck_word(0), luck_word(1), luck_word(2), luck_word(3)), uvec4(luck_word(4)), x & 3);
}

int cell_nearby(PARAMS, int read, int x, int y, int z) { return cell_in(row_nearby(read, x >> 4, y, z), x & 15); }

// For a tip of a channel, at a cell given from the brick's corner: 0 to stay, then +x, -x, +y, -y, +z and -z.
uint slide_of(PARAMS, int read, ivec3 corner, ivec3 cell, int value) {
    ivec4 steady = rule[4 * (PULLS + read)], more = rule[4 * (PULLS + read) + 1], last = rule[4 * (PULLS + read) + 2];
    ivec3 at = corner + cell - ivec3(size.x / 2, 0, size.z / 2);
    ivec3 pull = steady.xyz + (ivec3(steady.w, more.w, last.x) * smooth_noise(ARGS, at, more.x) >> 6);
    if (more.y != 0) {
        ivec3 fall = ivec3(0, 0, 0);
        for (int face = 0; face < FACES; face++) {
            ivec3 way = ivec3(face / 2 == 0 ? 1 : 0, face / 2 == 1 ? 1 : 0, face / 2 == 2 ? 1 : 0) * (face % 2 * 2 - 1);
            fall -= way * cell_nearby(ARGS, more.z, cell.x + way.x, cell.y + way.y, cell.z + way.z);
        }
        pull += more.y * fall >> 6;
    }
    ivec3 strength = ivec3(int(abs(pull.x)), int(abs(pull.y)), int(abs(pull.z)));
    int total = strength.x + strength.y + strength.z;
    int level = (last.y != 0 ? value * last.y : at.x * 53 + at.y * 159 + at.z * 29) + int(hash_pair(seed, 0u) & 255u);
    int draw = (level & 255) * max(total, 256) >> 8;
    if (draw < strength.x) return pull.x < 0 ? 2u : 1u;
    if (draw < strength.x + strength.y) return pull.y < 0 ? 4u : 3u;
    return draw >= total ? 0u : pull.z < 0 ? 6u : 5u;
}

// Of those cells of a row that are not 0.
uvec4 slides_from(PARAMS, int read, ivec3 corner, ivec3 cell, uvec4 row) {
    uvec4 slides = uvec4(0u);
    for (uint left = nonzero_cells(row); left != 0u; left &= left - 1u) {
        int x = lowest_bit(left);
        uint slide = slide_of(ARGS, read, corner, cell + ivec3(x, 0, 0), cell_in(row, x)) << (8 * (x & 3));
        slides |= uvec4(x / 4 == 0 ? slide : 0u, x / 4 == 1 ? slide : 0u, x / 4 == 2 ? slide : 0u, x / 4 == 3 ? slide : 0u);
    }
    return slides;
}
