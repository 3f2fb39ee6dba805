// A row of a page is 16 cells along x, held as four words with the lowest byte first.
#define EACH_BYTE 0x01010101u

uint either(uvec4 row) { return row.x | row.y | row.z | row.w; }
bool differs(uvec4 a, uvec4 b) { return either(a ^ b) != 0u; }

#define take_page(list) list[RING + (atomicAdd(list[HEAD], 1) & list[RING_MASK])]
#define give_page(list, page) list[RING + (atomicAdd(list[TAIL], 1) & list[RING_MASK])] = page
