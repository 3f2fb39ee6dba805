// A system's kernel computes a job with a group, each thread a row. It calls take_job, look_around and
// finish_job in order, even in a spare group: PoCL miscompiles a barrier that a group may skip.
#pragma group PAGE_ROWS
#pragma readonly int table
#pragma scalar int first_job slot_room
// For each layer read, its entry in each direction, and a bit for each direction in which that is not zeros.
#pragma shared ivec2 sources[MAX_WRITTEN * DIRECTIONS + 1]
#pragma shared uint held[MAX_WRITTEN]
#pragma shared uint found[5]
#include "store/layers.h"
#include "store/lists.h"
#include "store/pool.h"

#define OLD_ENTRY sources[MAX_WRITTEN * DIRECTIONS]
#define READS_PACKED found[0]
#define CHANGED_XY found[1]
#define CHANGED_Z found[2]
#define VALUES found[3]  // the bits that are set in any cell, and from bit 8, those that are clear in any
#define NEW_PAGE found[4]

#define job_index (first_job + group_index)
#define row_y (local_id.x % BRICK)
#define row_z (local_id.x / BRICK)
#define add_bits(place, bits) if (((bits) & ~(place)) != 0u) atomicOr(place, bits)

#define is_job(job) ((job).y >= 0)

ivec2 take_job(PARAMS) {
    if (status[HALTED] != 0) return ivec2(0, -1);
    int count = status[JOBS], bricks = status[AWAKE];
    bool fits = count <= job_room && bricks <= awake_room && status[SLOTS] + bricks <= slot_room;
    if (job_index == 0 && local_id.x == 0) {
        status[LAST_JOBS + stage] = count;
        status[LAST_AWAKE] = bricks;
        status[NO_ROOM] = fits ? 0 : 1;
        status[WOKE] = 0;
    }
    return fits && job_index < count ? jobs[job_index].xy : ivec2(0, -1);
}

// Finds the pages round the brick of the layers `first_read + n`, for each bit n of `reads`.
void look_around(PARAMS, ivec2 job, ivec3 place, int first_read, uint reads) {
    int thread = local_id.x, direction = thread / 8;
    int brick = !is_job(job) ? -1 : direction < DIRECTIONS ? neighbour_of(ARGS, place, direction) : job.x;
    int slot = brick >= 0 ? table[brick] : 0;
    if (thread < MAX_WRITTEN) held[thread] = 0u;
    if (thread < 5) found[thread] = 0u;
    sync_group();
    if (direction < DIRECTIONS) {
        for (uint left = reads & EACH_BYTE << (thread % 8); left != 0u; left &= left - 1u) {
            int read = lowest_bit(left);
            ivec2 entry = brick >= 0 ? ENTRY(slot, first_read + read) : ivec2(0, 0);
            sources[read * DIRECTIONS + direction] = entry;
            if (entry.x != 0) atomicOr(held[read], 1u << direction);
            if (entry.y != 0) READS_PACKED = 1u;
        }
    } else if (thread == PAGE_ROWS - 1 && is_job(job)) {
        OLD_ENTRY = ENTRY(slot, first_layer + job.y);
        MARK(stage, brick) = 0u;
        FLAG(stage, brick / REGION) = 0u;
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

// Returns the row without any cells past the edge of the world.
uvec4 compare_row(PARAMS, ivec3 place, uvec4 row) {
    ivec3 left = size - place * BRICK;
    int width = row_y < left.y && row_z < left.z ? left.x : 0;
    if (width < BRICK)
        row &= uvec4(first_bytes(width), first_bytes(width - 4), first_bytes(width - 8), first_bytes(width - 12));
    uvec4 change = row ^ read_row(ARGS, OLD_ENTRY, local_id.x);
    if (either(change) != 0u) {
        add_bits(CHANGED_XY, nonzero_cells(change) | 0x10000u << row_y);
        add_bits(CHANGED_Z, 1u << row_z);
    }
    uint value = row.x & 255u;
    add_bits(VALUES, differs(row, uvec4(value * EACH_BYTE)) ? 0xFFFFu : value | (value ^ 255u) << 8);
    return row;
}

void finish_job(PARAMS, ivec2 job, ivec3 place, uvec4 row) {
    if (is_job(job)) row = compare_row(ARGS, place, row);
    sync_group();
    if (local_id.x == 0 && is_job(job)) {
        int page = int(VALUES & 255u);
        if (CHANGED_Z != 0u && (VALUES & VALUES >> 8) != 0u) {
            int taken = atomicAdd(status[HEAD], 1);
            if (status[TAIL] - taken > 0) page = status[RING + (taken & status[RING_MASK])];
            else status[NO_PAGES] = 1;
        }
        NEW_PAGE = uint(page);
        jobs[job_index] = ivec4(page, int(CHANGED_XY), int(CHANGED_Z), 0);
    }
    sync_group();
    uint at = row_of(NEW_PAGE, local_id.x);
    if (NEW_PAGE >= uint(CONSTANT_PAGES)) STORE_ROW(at, row)
}
