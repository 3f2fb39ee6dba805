// Draws the bricks of a flat world that have changed, a group a brick.
#pragma volume types, shade
#pragma scalar int since
#include "sandbox/look.h"

void run(PARAMS) {
    int home = group_index;
    if (home == 0 || RECORD_OF(home, STIRRED) < since) return;
    for (int index = local_id.x; index < SLICE; index += GROUP) {
        ivec3 at = origin_of(ARGS, home) + ivec3(index % BRICK, index / BRICK, 0);
        if (!in_world(ARGS, at)) continue;
        ivec2 look = look_of(ARGS, (home << HOME_SHIFT) + index);
        if (load_voxel(types, at.x, at.y, 0) != uint(look.x)) {
            store_voxel(types, at.x, at.y, 0, uint(look.x));
            touch_brick(types, at.x, at.y, 0);
        }
        if (load_voxel(shade, at.x, at.y, 0) != uint(look.y)) {
            store_voxel(shade, at.x, at.y, 0, uint(look.y));
            touch_brick(shade, at.x, at.y, 0);
        }
    }
}
