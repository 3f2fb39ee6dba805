// What the three kernels of a sweep share. voxca/compute/store/schedule.py gives their order.
#pragma buffer int status
// A job starts as (brick, layer within the sweep, x | y << 16, z), with the brick's place in bricks. It ends as
// (page, changed x | changed y << 16, changed z), with a bit for each plane of the brick that holds a change.
#pragma buffer ivec4 jobs
#pragma buffer uint marks
#pragma scalar int sweep regions first_layer job_room awake_room

#define MARK(of_sweep, brick) marks[(of_sweep) * regions * (REGION + 1) + (brick)]
#define FLAG(of_sweep, region) MARK(of_sweep, regions * REGION + (region))

int lowest_bit(uint bits) { return findMSB(bits & (0u - bits)); }
