// How a work group finds the pages of its brick and of the 26 around it.
//
// A pool is four buffers: channel c is plane c / 4 of a page in buffer c % 4. A plane is
// [z][y][x / 4] words of four cells. A group of 4 x 16 x 4 invocations covers four layers at a time.
#pragma group 4 16 4
#pragma readonly uint old0 old1 old2 old3
#pragma buffer uint new0 new1 new2 new3
// For each brick and each side: its page, and a mask of its non-zero channels. A step reads one side
// and writes the other, so a brick can leave the shared page while its neighbours still read that.
#pragma buffer uvec2 table
#pragma scalar int side
// The brick to work on, and the page to write.
#pragma readonly ivec2 jobs
#pragma scalar ivec3 size
#pragma scalar int channels
#pragma shared int around[27]
#pragma shared uint tally[3]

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

void look_around(PARAMS, ivec3 place, int table_side) {
    if (thread < 3) tally[thread] = 0u;
    sync_group();
    if (thread < 27) {
        int brick = neighbour(ARGS, place, thread);
        uvec2 entry = uvec2(uint(OUTSIDE), 0u);
        if (brick >= 0) entry = table[2 * brick + table_side];
        around[thread] = page_start(int(entry.x), channels);
        if (entry.y != 0u) atomicOr(PRESENT, entry.y);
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
