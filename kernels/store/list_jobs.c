// Lists the bricks that are marked, and a job for each bit of their marks. A group takes a region.
#pragma group 256
// For each brick that is awake: the brick, its mark, and its first job.
#pragma buffer ivec4 awake
#pragma shared int counted[2]
#include "store/layers.h"
#include "store/lists.h"

#define BRICKS_A_THREAD (REGION / 256)

void run(PARAMS) {
    int thread = local_id.x, region = group_index;
    uint flag = FLAG(sweep, region);
    bool failed = (status[NO_ROOM] | status[NO_PAGES]) != 0;
    if (region == 0 && thread == 0) {
        if (failed) status[HALTED] = 1;
        else status[FIRST_HEAD] = status[HEAD];
    }
    bool flagged = !failed && flag != 0u;
    if (thread < 2) counted[thread] = 0;
    sync_group();

    int first = region * REGION + thread * BRICKS_A_THREAD, bricks = 0, layers = 0;
    uint own[BRICKS_A_THREAD];
    for (int i = 0; i < BRICKS_A_THREAD; i++) {
        own[i] = flagged ? MARK(sweep, first + i) : 0u;
        bricks += own[i] != 0u ? 1 : 0;
        layers += bitCount(own[i]);
    }
    int listed = 0, job = 0;
    if (bricks > 0) {
        listed = atomicAdd(counted[0], bricks);
        job = atomicAdd(counted[1], layers);
    }
    sync_group();
    if (thread < 2 && flagged) counted[thread] = atomicAdd(status[thread == 0 ? AWAKE : JOBS], counted[thread]);
    sync_group();

    listed += counted[0];
    job += counted[1];
    if (bricks == 0 || listed + bricks > awake_room || job + layers > job_room) return;
    for (int i = 0; i < BRICKS_A_THREAD; i++) {
        int brick = first + i;
        uint mark = own[i];
        if (mark == 0u) continue;
        awake[listed++] = ivec4(brick, int(mark), job, 0);
        ivec3 place = brick_place(brick_counts, brick);
        for (; mark != 0u; mark &= mark - 1u) jobs[job++] = ivec4(brick, lowest_bit(mark), place.x | place.y << 16, place.z);
    }
}
