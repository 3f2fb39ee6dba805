// Makes the host's edits. A group takes one layer of one brick, and a thread a row of it.
// voxca/compute/store/editing.py describes the jobs.
#pragma group PAGE_ROWS
#pragma buffer ivec2 entries
#pragma buffer int status jobs
#pragma readonly int table listed
#pragma readonly uvec4 cubes
#pragma scalar int first_job
#pragma shared uint words[4 * PAGE_ROWS]
#pragma shared int found[3]
#include "store/layers.h"
#include "store/pool.h"

#define JOB(column) jobs[(first_job + group_index) * JOB_COLUMNS + (column)]
#define DIFFERS found[0]
#define VARIES found[1]
#define NEW_PAGE found[2]

// A packed page may hold other layers, so it is neither written nor given back.
int page_for(PARAMS, ivec2 old) {
    bool owned = owns_page(old);
    if (old.y < 0) give_page(status, -old.y);
    if (VARIES != 0) return owned ? old.x : take_page(status);
    if (owned) give_page(status, old.x);
    return int(words[0] & 255u);
}

void run(PARAMS) {
    int thread = local_id.x, base = JOB(JOB_BASE), first = 4 * thread, slot = table[JOB(JOB_BRICK)];
    ivec2 old = ENTRY(slot, JOB(JOB_LAYER));
    uvec4 before = read_row(ARGS, old, thread), row = before;
    if (base >= CONSTANT_PAGES) row = cubes[(base - CONSTANT_PAGES) * PAGE_ROWS + thread];
    else if (base != KEPT) row = uvec4(uint(base) * EACH_BYTE);
    words[first] = row.x;
    words[first + 1] = row.y;
    words[first + 2] = row.z;
    words[first + 3] = row.w;
    if (thread < 3) found[thread] = 0;
    sync_group();
    for (int n = JOB(JOB_FIRST) + thread; n < JOB(JOB_LAST); n += PAGE_ROWS) {
        int word = listed[n] % PAGE_BYTES / 4;
        uint value = uint(JOB(JOB_VALUE) == LISTED ? listed[n] >> VALUE_AT : JOB(JOB_VALUE)) & 255u;
        uint shift = uint(8 * (listed[n] & 3));
        atomicAdd(words[word], (value - (words[word] >> shift & 255u)) << shift);
    }
    sync_group();
    row = uvec4(words[first], words[first + 1], words[first + 2], words[first + 3]);
    if (differs(row, before)) DIFFERS = 1;
    if (differs(row, uvec4((words[0] & 255u) * EACH_BYTE))) VARIES = 1;
    sync_group();
    if (thread == 0) {
        JOB(JOB_CHANGED) = DIFFERS;
        if (DIFFERS != 0) {
            NEW_PAGE = page_for(ARGS, old);
            ENTRY(slot, JOB(JOB_LAYER)) = ivec2(NEW_PAGE, 0);
        }
    }
    sync_group();
    uint at = row_of(NEW_PAGE, thread);
    if (NEW_PAGE >= CONSTANT_PAGES) STORE_ROW(at, row)
}
