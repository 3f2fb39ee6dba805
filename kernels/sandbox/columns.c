// Steps each column of cells that runs through wanted bricks, a thread a column.
#include "sandbox/stack.h"

// Nothing loose lies against either end, but at the edge of the world.
void step_column(PARAMS, ivec4 line, int low, int high) {
    int rounding = rounding_of(ARGS, line);
    for (int bottom = (high - 1) / BRICK * BRICK; bottom >= low; bottom -= BRICK) {
        int first = AT(bottom), rising = 0;
        for (int j = 0; j < BRICK; j++) rising |= words[first + j * BRICK] & RISING;
        for (int y = bottom + BRICK - 1; y >= bottom && rising != 0; y--)
            if ((words[AT(y)] & RISING) != 0) rise(ARGS, line, y, rounding);
    }
    ivec2 wet = drop_all(ARGS, line, low, high, rounding);
    int y = wet.x;
    while (y < wet.y) {  // every thread finds its next run before any stacks one
        while (y < wet.y && !is_pooled(words[AT(y)])) y++;
        if (y < wet.y) y = stack_run(ARGS, line, y, high);
    }
    if (wet.x < wet.y) weigh(ARGS, line, wet.x, min(y + MOST_LIFTED + 1, high), high);
}

void run(PARAMS) {
    int home = thread_index / (BRICK * SLICES), column = thread_index % (BRICK * SLICES);
    if (home >= capacity || !is_wanted(ARGS, home) || status[HALTED_AT] != 0) return;
    ivec3 foot = origin_of(ARGS, home) + ivec3(column % BRICK, 0, column / BRICK), up = ivec3(0, BRICK, 0);
    if (!in_world(ARGS, foot) || (foot.y > 0 && is_wanted(ARGS, home_at(ARGS, foot - up)))) return;
    ivec3 top = foot;
    bool awake = false;
    for (; top.y < size.y && is_wanted(ARGS, home_at(ARGS, top)); top += up)
        awake = awake || is_restless(ARGS, home_at(ARGS, top));
    if (awake) step_column(ARGS, line_through(ARGS, foot), foot.y, min(top.y, size.y));
}
