// A row of a page is 16 cells along x, held as four words with the lowest byte first.
#define EACH_BYTE 0x01010101u
#define HIGH_BITS 0x80808080u

// voxca/compute/store/layout.py describes entries and their codes.
#define row_of(page, row) (uint(page) * uint(PAGE_ROWS) + uint(row))
#define code_byte(code, at) uint((code) >> (at) & 255)
#define decoded(words, code) \
    (((words) >> code_byte(code, SHIFT_AT) & code_byte(code, MASK_AT) * EACH_BYTE) * code_byte(code, SCALE_AT))

uint either(uvec4 row) { return row.x | row.y | row.z | row.w; }
bool differs(uvec4 a, uvec4 b) { return either(a ^ b) != 0u; }

// 255 in each byte where the first row is the greater.
uvec4 greater(uvec4 row, uvec4 other) {
    uvec4 low_not_above = (other | HIGH_BITS) - (row & ~HIGH_BITS);
    return ((((row & ~other) | (~(row ^ other) & ~low_not_above)) & HIGH_BITS) >> 7) * 255u;
}

uint word_in(uvec4 row, int word) { return word == 0 ? row.x : word == 1 ? row.y : word == 2 ? row.z : row.w; }
int cell_in(uvec4 row, int x) { return int(word_in(row, x / 4) >> (8 * (x & 3)) & 255u); }

#define take_page(list) list[RING + (atomicAdd(list[HEAD], 1) & list[RING_MASK])]
#define give_page(list, page) list[RING + (atomicAdd(list[TAIL], 1) & list[RING_MASK])] = page
