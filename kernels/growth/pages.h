// How a work group finds the pages of its brick and of the 26 around it.
//
// A pool is four buffers: channel c is plane c / 4 of a page in buffer c % 4. A plane is [z][y][x / 4]
// words of four cells. A brick is four slabs of four layers, and a group takes SPAN slabs.
#pragma group 4 16 4
#pragma readonly uint old0 old1 old2 old3
#pragma buffer uint new0 new1 new2 new3
#pragma scalar ivec3 size reach
#pragma scalar int channels side
// The background's non-zero channels.
#pragma scalar uint background_held
#pragma shared int around[27]
#pragma shared uint tally[3]

#include "growth/table.h"
#include "growth/planes.h"

// What the group has found: channels non-zero nearby, and in its result; directions in reach of a change.
#define PRESENT tally[0]
#define HELD tally[1]
#define CHANGED tally[2]

#define thread (local_id.x + 4 * local_id.y + 64 * local_id.z)
#define brick_counts ((size + (BRICK - 1)) / BRICK)
#define OLD(c, i) ((c) % 4 == 0 ? old0[i] : (c) % 4 == 1 ? old1[i] : (c) % 4 == 2 ? old2[i] : old3[i])

ivec3 brick_place(PARAMS, int brick) {
    ivec3 counts = brick_counts;
    return ivec3(brick % counts.x, brick / counts.x % counts.y, brick / (counts.x * counts.y));
}

// The brick in one of 27 directions, x fastest, or -1.
int neighbour(PARAMS, ivec3 place, int direction) {
    ivec3 at = place + ivec3(direction % 3, direction / 3 % 3, direction / 9) - 1;
    ivec3 counts = brick_counts;
    if (min(at.x, min(at.y, at.z)) < 0 || at.x >= counts.x || at.y >= counts.y || at.z >= counts.z) return -1;
    return (at.z * counts.y + at.y) * counts.x + at.x;
}

uint held_in(PARAMS, uvec2 entry) {
    return entry.x == uint(BACKGROUND) ? background_held : entry.y;
}

void look_around(PARAMS, ivec3 place, int slab, int table_side) {
    if (thread < 3) tally[thread] = 0u;
    sync_group();
    if (thread < 27 * SLABS) {
        int direction = thread / SLABS, brick = neighbour(ARGS, place, direction);
        uvec2 entry = uvec2(uint(OUTSIDE), 0u);
        if (brick >= 0) entry = ENTRY(brick, table_side, thread % SLABS);
        if (thread % SLABS == 0) around[direction] = page_start(int(entry.x), channels);
        int ahead = 4 * ((direction / 9 - 1) * SLABS + thread % SLABS - slab);
        uint held = held_in(ARGS, entry);
        if (held != 0u && ahead + 3 >= -reach.z && ahead < 4 * SPAN + reach.z) atomicOr(PRESENT, held);
    }
    sync_group();
}

// Of a word within a plane.
int word_index(int word, int y, int z) {
    return ((z & 15) * BRICK + (y & 15)) * 4 + (word & 3);
}

// Of a word in plane 0 of the old pool. The coordinates are the brick's own, and may reach its neighbours.
int nearby(PARAMS, int word, int y, int z) {
    return around[(z >> 4) * 9 + (y >> 4) * 3 + (word >> 2) + 13] + word_index(word, y, z);
}

uint first_bytes(int count) {
    return count >= 4 ? 0xFFFFFFFFu : (1u << (8 * max(count, 0))) - 1u;
}

// The bytes of the word at a cell that lie within the world.
uint inside_bytes(PARAMS, ivec3 cell) {
    return cell.y < size.y && cell.z < size.z ? first_bytes(size.x - cell.x) : 0u;
}
