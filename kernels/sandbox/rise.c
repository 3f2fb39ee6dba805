// Moves the rising cells of each column up.
#include "sandbox/column.h"

// Adds to the two words that count the mass of a kind that has left through the sky.
void count_escaped(PARAMS, int cell) {
    int place = ESCAPED + (cell & KIND_BITS), before = atomicAdd(status[place], mass_of(cell));
    if (before < 0 && before + mass_of(cell) >= 0) atomicAdd(status[place + 1], 1);
}

// Moves the rising cell at `y`. Call it from the top down.
void rise(PARAMS, ivec4 line, int y, int rounding) {
    int at = AT(y), cell = MATTER_OF(at), draw = draw_for(line.w, 4 * y);
    bool gas = phase_of(cell) == GAS;
    int speed = velocity(ARGS, at, 1) - (gas ? 0 : GRAVITY);
    int goal = y + cells_moved(max(speed, 0), rounding), to = y;
    set_climb(ARGS, at, speed);
    STIR(y);
    while (to < goal && to + 1 < size.y && passes(cell, MATTER_OF(AT(to + 1)))) to++;
    if (to < goal) {
        if (gas && to + 1 == size.y && traits[OPEN_SKY] != 0) {
            count_escaped(ARGS, cell);
            put_air(ARGS, at);
            return;
        }
        int above = to + 1 < size.y ? MATTER_OF(AT(to + 1)) : SOLID;
        if (gas || phase_of(above) == SOLID) {
            scatter(ARGS, at, draw >> 12, gas ? min(2 * speed, MAX_SPEED) : speed / 2);
            set_climb(ARGS, at, gas ? -(draw & (SPEED - 1)) : 0);
        } else {
            collide(ARGS, at, AT(to + 1), draw >> 12);
            STIR(to + 1);
        }
    }
    if (to > y) {
        swap(ARGS, at, AT(to));
        STIR(to);
    }
}

// The highest place, at or under `y`, that no rising cell below it can touch.
int cut_under(PARAMS, ivec4 line, int y, int low, int high) {
    int cut = y;
    for (int j = y - 1; y < high && j >= max(cut - REACH - 1, low); j--)
        if ((MATTER_OF(AT(j)) & RISING) != 0) cut = j;
    return cut;
}

void run(PARAMS) {
    ivec4 column = own_column(ARGS), line = line_through(ARGS, ivec3(column.x, 0, column.y));
    int low = column.z, high = column.w, rounding = rounding_of(ARGS, line);
    int first = cut_under(ARGS, line, start_of(part_index, low, high), low, high);
    int end = cut_under(ARGS, line, start_of(part_index + 1, low, high), low, high);
#if PARTS > 1
    sync_group();
#endif
    for (int bottom = (end - 1) & -BRICK; bottom + BRICK > first && first < end; bottom -= BRICK) {
        int at = AT(bottom), rising = 0;
        if (!may_hold(ARGS, at >> HOME_SHIFT, HOLDS_RISING)) continue;
        for (int j = 0; j < BRICK; j++) rising |= (MATTER_OF(at + j * BRICK) & RISING) != 0 ? 1 << j : 0;
        rising &= (1 << min(end - bottom, BRICK)) - (1 << max(first - bottom, 0));
        for (; rising != 0; rising ^= 1 << findMSB(rising)) rise(ARGS, line, bottom + findMSB(rising), rounding);
    }
}
