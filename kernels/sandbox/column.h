// Shares out the columns that run through wanted bricks. A flat world has few, so PARTS threads of a group share each.
#define AXIS 1
#pragma buffer int status
#include "sandbox/line.h"

// This thread's column: its x and z, and from where to where it is stepped, which may be nowhere. Nothing loose
// lies against either end, but at the edge of the world.
ivec4 own_column(PARAMS) {
    bool awake = false;
#if SLICES > 1
    int home = thread_index / SLICE, column = thread_index % SLICE;
    if (home >= capacity || !is_wanted(ARGS, home)) return ivec4(0, 0, 0, 0);
    ivec3 foot = origin_of(ARGS, home) + ivec3(column % BRICK, 0, column / BRICK), up = ivec3(0, BRICK, 0);
    if (foot.y > 0 && is_wanted(ARGS, home_at(ARGS, foot - up))) return ivec4(0, 0, 0, 0);
    ivec3 top = foot;
    for (; top.y < size.y && is_wanted(ARGS, home_at(ARGS, top)); top += up)
        awake = awake || is_restless(ARGS, home_at(ARGS, top));
#else
    ivec3 foot = ivec3(group_index * ABREAST + own_lane, size.y, 0), top = ivec3(0, 0, 0);
    for (int y = 0; y < size.y; y += BRICK) {
        int home = home_at(ARGS, ivec3(group_index * ABREAST, y, 0));
        bool wanted = is_wanted(ARGS, home), restless = is_restless(ARGS, home);
        foot.y = min(foot.y, wanted ? y : size.y);
        top.y = wanted ? y + BRICK : top.y;
        awake = awake || restless;
    }
#endif
    awake = awake && in_world(ARGS, foot) && status[HALTED_AT] == 0;
    return awake ? ivec4(foot.x, foot.z, foot.y, min(top.y, size.y)) : ivec4(0, 0, 0, 0);
}

// Where a part of [low, high) starts: at the foot of a brick, or else at `high`.
int start_of(int part, int low, int high) {
    return min(low + (high - low + PARTS * BRICK - 1) / (PARTS * BRICK) * BRICK * part, high);
}

// Two loose cells that meet along a column go on at their mean speed, and the upper one is knocked aside.
void collide(PARAMS, int lower, int upper, int draw) {
    int closing = velocity(ARGS, lower, 1) - velocity(ARGS, upper, 1);
    if (closing <= 0) return;
    int speed = velocity(ARGS, upper, 1) + closing / 2;
    set_climb(ARGS, lower, speed);
    set_climb(ARGS, upper, speed);
    scatter(ARGS, upper, draw, closing / 4);
}
