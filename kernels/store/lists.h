// What the three kernels of a sweep share. voxca/compute/store/schedule.py gives their order.
#include "store/marks.h"
// A job starts as (brick, layer within the sweep, x | y << 16, z), with the brick's place in bricks. It ends as
// (page, changed x | changed y << 16, changed z), with a bit for each plane of the brick that holds a change.
#pragma buffer ivec4 jobs
#pragma scalar int sweep first_layer job_room awake_room
