// Marks as wanted every brick that this step may change, and gives a home to those that have none.
//
// A row reaches two bricks from a restless one. A column reaches through all the active bricks above and below
// those, and one more. A thread takes one of the columns of bricks round a restless one.
#pragma buffer int status
#include "sandbox/homes.h"

// Returns whether the walk must go on past this brick.
bool want(PARAMS, ivec3 place) {
    int brick = brick_at(ARGS, place), entry = homes[brick];
    if ((entry & OPEN) == 0) entry = atomicOr(homes[brick], OPEN);
    int home = entry >> HOME_AT;
    if ((entry & OPEN) == 0) {
        home = atomicAdd(status[HOMES_USED], 1);
        if (home >= capacity) {
            status[HALTED_AT] = clock;
            homes[brick] = entry;
            return false;
        }
        homes[brick] = entry | OPEN | (home << HOME_AT);
        RECORD_OF(home, BRICK_HELD) = brick;
        RECORD_OF(home, OPENED) = clock;
        RECORD_OF(home, PACKED) = 1;
    }
    if (home != 0) RECORD_OF(home, WANTED) = clock;
    return (entry & ACTIVE) != 0 && !is_restless(ARGS, home);  // a restless brick has walks of its own
}

void run(PARAMS) {
    int jobs = size.z > 1 ? 25 : 5, home = thread_index / jobs, job = thread_index % jobs;
    int halted = status[HALTED_AT];
    if (home >= capacity || !is_restless(ARGS, home) || (halted != 0 && halted != clock)) return;
    if (job == 0) {
        status[LAST_AWAKE_AT] = clock;
        homes[RECORD_OF(home, BRICK_HELD)] |= ACTIVE;
    }
    ivec3 start = origin_of(ARGS, home) + ivec3(job % 5 - 2, 0, size.z > 1 ? job / 5 - 2 : 0) * BRICK;
    if (!in_world(ARGS, start)) return;
    want(ARGS, start);
    for (int way = -BRICK; way <= BRICK; way += 2 * BRICK) {
        ivec3 place = start + ivec3(0, way, 0);
        while (in_world(ARGS, place) && want(ARGS, place)) place.y += way;
    }
}
