// The list of bricks that a kernel reports to the host. It starts with a count that runs on from one
// report to the next, and ends with, for each brick, the number of the report that last listed it.
#pragma buffer uint report
#pragma scalar uint reported_before

void list_brick(PARAMS, int brick) {
    report[1u + atomicAdd(report[0], 1u) - reported_before] = uint(brick);
}
