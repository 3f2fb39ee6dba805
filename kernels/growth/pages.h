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
// For each layer within reach, and the 3 x 3 bricks that it crosses: where it starts in the old pool.
#pragma shared int layers[9 * (BRICK + 2 * MAX_OFFSET)]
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

void clear_tally(PARAMS) {
    if (thread < 3) tally[thread] = 0u;
    sync_group();
}

void look_around(PARAMS, ivec3 place, int slab, int table_side) {
    clear_tally(ARGS);
    for (int i = thread; i < 9 * (4 * SPAN + 2 * reach.z); i += 256) {
        int z = 4 * slab - reach.z + i / 9;
        int brick = neighbour(ARGS, place, ((z >> 4) + 1) * 9 + i % 9);
        uvec2 entry = uvec2(uint(OUTSIDE), 0u);
        if (brick >= 0) entry = ENTRY(brick, table_side, (z & 15) / 4);
        layers[(z + MAX_OFFSET) * 9 + i % 9] = page_start(int(entry.x), channels) + (z & 15) * BRICK * 4;
        uint held = held_in(ARGS, entry);
        if ((held & ~PRESENT) != 0u) atomicOr(PRESENT, held);
    }
    sync_group();
}

// Of a word within a plane.
int word_index(int word, int y, int z) {
    return (z * BRICK + y) * 4 + word;
}

// Of a word in plane 0 of the old pool. The coordinates are the brick's own, and may reach its neighbours.
int nearby(PARAMS, int word, int y, int z) {
    return layers[(z + MAX_OFFSET) * 9 + (y >> 4) * 3 + (word >> 2) + 4] + word_index(word & 3, y & 15, 0);
}

uint first_bytes(int count) {
    return count >= 4 ? 0xFFFFFFFFu : (1u << (8 * max(count, 0))) - 1u;
}

// The bytes of the word at a cell that lie within the world.
uint inside_bytes(PARAMS, ivec3 cell) {
    return cell.y < size.y && cell.z < size.z ? first_bytes(size.x - cell.x) : 0u;
}
