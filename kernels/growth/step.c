// Computes one channel of one brick.
#pragma shared uvec4 new_rows[PAGE_ROWS]
#include "growth/row.h"

void run(PARAMS) {
    int thread = local_id.x;
    ivec4 job = take_job(ARGS);
    int head_row = sweep * MAX_WRITTEN + max(job.y, 0);
    ivec4 head = rule[4 * head_row], more = rule[4 * head_row + 1];
    int tap = head.x + thread;
    ivec2 source = is_job(job) && tap < head.y ? ivec2(rule[4 * tap].x, rule[4 * tap + 1].y) : ivec2(0, 0);
    if (thread < THREADS / 32) live_taps[thread] = 0u;
    look_around(ARGS, job, head.w, is_job(job) ? uint(more.x) : 0u);
    if (is_live(source.x, source.y)) atomicOr(live_taps[thread >> 5], 1u << (thread & 31));
    sync_group();

    for (int index = thread; index < PAGE_ROWS && is_job(job); index += THREADS) {
        int y = index % BRICK, z = index / BRICK;
        uvec4 old = read_row(ARGS, OLD_ENTRY, index), row = compute_row(ARGS, job, head, THREADS, more.y != 0, y, z);
        new_rows[index] = noted_row(ARGS, job, y, z, old, row);
    }
    sync_group();
    if (thread == 0 && is_job(job)) finish_job(ARGS, 0, group_item, OLD_ENTRY);
    sync_group();
    for (int index = thread; index < PAGE_ROWS; index += THREADS) store_row(ARGS, index, new_rows[index]);
}
