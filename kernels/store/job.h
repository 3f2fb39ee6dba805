// A system's kernel computes a job with a group of THREADS, from at most MOST_READ layers.
// It calls take_job and look_around, then put_row for each row, and then finish_job.
// A spare group calls them too: PoCL miscompiles a barrier that may be skipped.
#pragma group THREADS
#pragma readonly int table
#pragma readonly ivec2 entries
#pragma scalar int first_job slot_room
// For each layer read, its entry in each direction, and a bit for each direction in which that is not zeros.
#pragma shared ivec2 sources[MOST_READ * DIRECTIONS + 1]
#pragma shared uint held[MAX_WRITTEN]
#pragma shared uvec4 new_rows[PAGE_ROWS]
#pragma shared uint found[5]
#include "store/layers.h"
#include "store/lists.h"
#include "store/pool.h"

#define OLD_ENTRY sources[MOST_READ * DIRECTIONS]
#define READS_PACKED found[0]
#define CHANGED_XY found[1]
#define CHANGED_Z found[2]
#define VALUES found[3]  // the bits that are set in any cell, and from bit 8, those that are clear in any
#define NEW_PAGE found[4]

#define job_index (first_job + group_index)
#define is_job(job) ((job).y >= 0)
#define place_in(job) ivec3((job).z & 0xFFFF, (job).z >> 16, (job).w)
#define add_bits(place, bits) if (((bits) & ~(place)) != 0u) atomicOr(place, bits)

ivec4 take_job(PARAMS) {
    ivec4 job = jobs[job_index];
    int count = status[JOBS], bricks = status[AWAKE];
    bool halted = status[HALTED] != 0;
    bool fits = count <= job_room && bricks <= awake_room && status[SLOTS] + bricks <= slot_room;
    if (job_index == 0 && local_id.x == 0 && !halted) {
        status[LAST_JOBS + sweep] = count;
        status[LAST_AWAKE] = bricks;
        status[NO_ROOM] = fits ? 0 : 1;
        status[WOKE] = 0;
    }
    return fits && !halted && job_index < count ? job : ivec4(0, -1, 0, 0);
}

// Finds the pages round the brick of the layers `first_read + n`, for each bit n of `reads`.
void look_around(PARAMS, ivec4 job, int first_read, uint reads) {
    int thread = local_id.x, direction = thread % 32;
    int brick = !is_job(job) ? -1 : direction < DIRECTIONS ? neighbour_of(ARGS, place_in(job), direction) : job.x;
    int slot = brick >= 0 ? table[brick] : 0;
    if (thread < MAX_WRITTEN) held[thread] = 0u;
    if (thread < 5) found[thread] = 0u;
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
#define row_nearby(read, side, y, z) read_row(ARGS, source_of(read, side, y, z), row_index(y, z))

uint first_bytes(int count) {
    return count >= 4 ? 0xFFFFFFFFu : (1u << (8 * max(count, 0))) - 1u;
}

uint nonzero_bytes(uint word) {
    uint high = (((word & 0x7F7F7F7Fu) + 0x7F7F7F7Fu) | word) & 0x80808080u;
    return (high >> 7) * 0x01020408u >> 24;
}

// Bit x is set if cell x is not 0.
uint nonzero_cells(uvec4 row) {
    return nonzero_bytes(row.x) | nonzero_bytes(row.y) << 4 | nonzero_bytes(row.z) << 8 | nonzero_bytes(row.w) << 12;
}

void put_row(PARAMS, ivec4 job, int y, int z, uvec4 old, uvec4 row) {
    ivec3 left = size - place_in(job) * BRICK;
    int width = y < left.y && z < left.z ? left.x : 0;
    if (width < BRICK)
        row &= uvec4(first_bytes(width), first_bytes(width - 4), first_bytes(width - 8), first_bytes(width - 12));
    new_rows[row_index(y, z)] = row;
    if (differs(row, old)) {
        add_bits(CHANGED_XY, nonzero_cells(row ^ old) | 0x10000u << y);
        add_bits(CHANGED_Z, 1u << z);
    }
    uint value = row.x & 255u;
    add_bits(VALUES, differs(row, uvec4(value * EACH_BYTE)) ? 0xFFFFu : value | (value ^ 255u) << 8);
}

int take_checked_page(PARAMS) {
    int taken = atomicAdd(status[HEAD], 1);
    if (status[TAIL] - taken > 0) return status[RING + (taken & status[RING_MASK])];
    status[NO_PAGES] = 1;
    return 0;
}

void finish_job(PARAMS, ivec4 job) {
    sync_group();
    if (local_id.x == 0 && is_job(job)) {
        int page = int(VALUES & 255u);
        if (CHANGED_Z != 0u && (VALUES & VALUES >> 8) != 0u) page = OLD_ENTRY.y < 0 ? -OLD_ENTRY.y : take_checked_page(ARGS);
        NEW_PAGE = uint(page);
        jobs[job_index] = ivec4(page, int(CHANGED_XY), int(CHANGED_Z), 0);
    }
    sync_group();
    for (int index = local_id.x; index < PAGE_ROWS && NEW_PAGE >= uint(CONSTANT_PAGES); index += THREADS) {
        uint at = row_of(NEW_PAGE, index);
        STORE_ROW(at, new_rows[index])
    }
}
