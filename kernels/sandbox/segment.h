// Cuts the lines along AXIS into segments, a thread a segment.
#include "hash.h"
#include "sandbox/grid.h"
#pragma scalar int turn
#pragma scalar uint cuts

// Finds this thread's segment, unless it has none or that is at rest. `bits` take every value in four turns.
bool find_segment(PARAMS, OUT(ivec3, first), OUT(int, count), OUT(int, bits)) {
    ivec3 along = AXIS_STEP, across = ivec3(1, 1, 1) - along;
    ivec3 job = place_in(extent * across + along * ((AXIS_LENGTH + SEGMENT - 1) / SEGMENT + 1), thread_index);
    if (AXIS != 2 && job.z >= extent.z) return false;
    int line = AXIS == 1 ? job.z * extent.x + job.x / SHEAF : (AXIS == 0 ? job.z : job.x) * extent.y + job.y;
    int roll = int(hash_pair(cuts, uint(line)) & 0xFFFFu);
    int shift = (roll + (turn & 1) * (SEGMENT / 2) + (turn & 2) * (SEGMENT / 8)) % SEGMENT;
    int start = (AXIS == 0 ? job.x : AXIS == 1 ? job.y : job.z) * SEGMENT - shift;
    int low = max(start, 0), high = min(start + SEGMENT, AXIS_LENGTH - (AXIS == 1 ? 1 : 0)) - 1;
    bool in_wall = AXIS == 1 && (job.x == 0 || job.x == extent.x - 1);
    if (low > high || in_wall) return false;
    REF(first) = job * across + along * low;
    REF(count) = high - low + 1;
    REF(bits) = ((roll >> 8) ^ turn) & 3;
    return is_awake(ARGS, REF(first)) || is_awake(ARGS, job * across + along * high);
}

void stir_segment(PARAMS, ivec3 first, int count) {
    stir(ARGS, first);
    stir(ARGS, first + AXIS_STEP * (count - 1));
}
