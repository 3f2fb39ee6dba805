// A system's kernel computes up to JOBS_A_GROUP jobs of one brick with a group of THREADS, from at most
// MOST_READ layers. It calls look_around, records what changed, and then calls finish_job for each job.
// A spare group passes the same barriers: PoCL miscompiles one that may be skipped.
#pragma group THREADS
#pragma readonly int table
#pragma readonly ivec2 entries
#pragma scalar int first_item slot_room
// For each layer read, its entry in each direction, and a bit for each direction in which that is not zeros.
#pragma shared ivec2 sources[MOST_READ * DIRECTIONS + 1]
#pragma shared uint held[MAX_WRITTEN]
#pragma shared uint found[1 + 4 * JOBS_A_GROUP]
#include "store/layers.h"
#include "store/lists.h"
#include "store/rows.h"

#define OLD_ENTRY sources[MOST_READ * DIRECTIONS]
#define READS_PACKED found[0]
// For each of the group's jobs.
#define CHANGED_XY(n) found[4 * (n) + 1]
#define CHANGED_Z(n) found[4 * (n) + 2]
#define VALUES(n) found[4 * (n) + 3]  // the bits that are set in any cell, and from bit 8, those that are clear in any
#define NEW_PAGE(n) found[4 * (n) + 4]

#define group_item (first_item + group_index)
#define is_job(job) ((job).y >= 0)
#define place_in(job) ivec3((job).z & 0xFFFF, (job).z >> 16, (job).w)
#define add_bits(place, bits) if (((bits) & ~(place)) != 0u) atomicOr(place, bits)

// Whether the sweep has room to go on, and work for this group. Its items are counted by JOBS or by AWAKE.
bool is_under_way(PARAMS, int counter) {
    int count = status[JOBS], bricks = status[AWAKE], slots = status[SLOTS];
    bool halted = status[HALTED] != 0;
    bool fits = count <= job_room && bricks <= awake_room && slots + bricks <= slot_room;
    if (group_item == 0 && local_id.x == 0 && !halted) {
        status[LAST_JOBS + sweep] = count;
        status[LAST_AWAKE] = bricks;
        status[NO_ROOM] = fits ? 0 : 1;
        status[WOKE] = 0;
    }
    return fits && !halted && group_item < (counter == JOBS ? count : bricks);
}

// Finds the pages round the brick of the layers `first_read + n`, for each bit n of `reads`.
void look_around(PARAMS, ivec4 job, int first_read, uint reads) {
    int thread = local_id.x, direction = thread % 32;
    int brick = !is_job(job) ? -1 : direction < DIRECTIONS ? neighbour_of(ARGS, place_in(job), direction) : job.x;
    int slot = brick >= 0 ? table[brick] : 0;
    if (thread < MAX_WRITTEN) held[thread] = 0u;
    if (thread <= 4 * JOBS_A_GROUP) found[thread] = 0u;
    sync_group();
    if (direction < DIRECTIONS) {
        // Each run of 32 threads takes its share of the layers.
        uint share = 0xFFFFFFFFu / ((1u << (THREADS / 32)) - 1u) << (thread / 32);
        for (uint left = reads & share; left != 0u; left &= left - 1u) {
            int read = lowest_bit(left);
            ivec2 entry = brick >= 0 ? ENTRY(slot, first_read + read) : ivec2(0, 0);
            sources[read * DIRECTIONS + direction] = entry;
            if (entry.x != 0) atomicOr(held[read], 1u << direction);
            if (entry.y > 0) READS_PACKED = 1u;
        }
    } else if (thread == THREADS - 1 && is_job(job)) {
        OLD_ENTRY = ENTRY(slot, first_layer + job.y);
        MARK(sweep, brick) = 0u;
        FLAG(sweep, brick / REGION) = 0u;
    }
    sync_group();
}

// Of a row at y and z, which may lie outside the brick, in the brick that is `side` (-1, 0 or 1) along x.
#define source_of(read, side, y, z) sources[(read) * DIRECTIONS + HERE + (side) + ((y) >> 4) * 3 + ((z) >> 4) * 9]
#define row_index(y, z) (((z) & 15) * BRICK + ((y) & 15))

uint first_bytes(int count) {
    return count >= 4 ? 0xFFFFFFFFu : (1u << (8 * max(count, 0))) - 1u;
}

uint nonzero_bytes(uint word) {
    uint high = (((word & 0x7F7F7F7Fu) + 0x7F7F7F7Fu) | word) & 0x80808080u;
    return (high >> 7) * 0x01020408u >> 24;
}

// How many cells of a row lie within the grid, counting on past the brick.
int cells_within(PARAMS, ivec4 job, int y, int z) {
    ivec3 left = size - place_in(job) * BRICK;
    return y < left.y && z < left.z ? left.x : 0;
}

// Bit x is set if cell x is not 0.
uint nonzero_cells(uvec4 row) {
    return nonzero_bytes(row.x) | nonzero_bytes(row.y) << 4 | nonzero_bytes(row.z) << 8 | nonzero_bytes(row.w) << 12;
}

int take_checked_page(PARAMS) {
    int taken = atomicAdd(status[HEAD], 1);
    if (status[TAIL] - taken > 0) return status[RING + (taken & status[RING_MASK])];
    status[NO_PAGES] = 1;
    return 0;
}

// One thread calls this, between two barriers, with the job's place in the list.
void finish_job(PARAMS, int n, int index, ivec2 old) {
    int page = int(VALUES(n) & 255u);
    if (CHANGED_Z(n) != 0u && (VALUES(n) & VALUES(n) >> 8) != 0u) page = old.y < 0 ? -old.y : take_checked_page(ARGS);
    NEW_PAGE(n) = uint(page);
    jobs[index] = ivec4(page, int(CHANGED_XY(n)), int(CHANGED_Z(n)), 0);
}
