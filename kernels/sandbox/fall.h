// Moves the cells of a column up and down, and works out which of them are supported.
#define AXIS 1
#define FETCHED 8
#pragma buffer int status
#include "sandbox/line.h"

// Whether `y` starts a group of cells that are all air with nothing on or under it. A thread that waited for each
// cell of its column in turn would be slow: this also brings the whole group into the cache at once.
bool is_bare(PARAMS, ivec4 line, int y) {
    if (y % FETCHED != 0) return false;
    int first = AT(y), bits = 0;
    for (int j = 0; j < FETCHED * WORDS; j++) bits |= words[first + j / WORDS * BRICK + j % WORDS * SLICE];
    return bits == 0;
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

// Adds to the two words that count the mass of a kind that has left through the sky.
void count_escaped(PARAMS, int cell) {
    int place = ESCAPED + (cell & KIND_BITS), before = atomicAdd(status[place], mass_of(cell));
    if (before < 0 && before + mass_of(cell) >= 0) atomicAdd(status[place + 1], 1);
}

// Moves the rising cell at `y`. Call it from the top down.
void rise(PARAMS, ivec4 line, int y, int rounding) {
    int at = AT(y), cell = words[at], draw = draw_for(line.w, 4 * y);
    bool gas = phase_of(cell) == GAS;
    int speed = velocity(ARGS, at, 1) - (gas ? 0 : GRAVITY);
    int goal = y + cells_moved(max(speed, 0), rounding), to = y;
    set_climb(ARGS, at, speed);
    STIR(y);
    while (to < goal && to + 1 < size.y && passes(cell, words[AT(to + 1)])) to++;
    if (to < goal) {
        if (gas && to + 1 == size.y && traits[OPEN_SKY] != 0) {
            count_escaped(ARGS, cell);
            put_air(ARGS, at);
            return;
        }
        int above = to + 1 < size.y ? words[AT(to + 1)] : SOLID;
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

// Lets a supported cell trade places with a lighter one below, or be scoured by a current, or come to a stop.
void settle(PARAMS, ivec4 line, int y, int below) {
    int at = AT(y), cell = words[at], speed = -velocity(ARGS, at, 1);
    bool liquid = phase_of(cell) == LIQUID, on_liquid = phase_of(below) == LIQUID;
    if (same_liquid(cell, below)) return;
    bool sinks = (liquid || on_liquid) && is_loose(below) && is_denser(ARGS, cell, below);
    int current = liquid && phase_of(below) == POWDER && traits[EROSION] != 0
        ? magnitude(velocity(ARGS, at, 0)) + magnitude(velocity(ARGS, at, 2)) - SPEED / 4 : 0;
    bool afloat = !liquid && on_liquid && words[at + DRIFT] != words[AT(y - 1) + DRIFT];
    if (!sinks && current <= 0 && !afloat && (liquid || speed == 0)) return;

    int draw = draw_for(line.w, 4 * y + 1);
    STIR(y);
    if (afloat && speed < SPEED) words[at + DRIFT] = words[AT(y - 1) + DRIFT];
    if (sinks) {
        int under = AT(y - 1), drag = max(trait_of(ARGS, cell, DRAG), trait_of(ARGS, below, DRAG));
        if ((draw & (SPEED - 1)) >= speed + SPEED * 128 / (256 + drag)) return;
        set_climb(ARGS, at, -(speed * 3 / 4));
        swap(ARGS, at, under);
        if (on_liquid && speed > SPEED) scatter(ARGS, at, draw >> 12, speed);
        STIR(y - 1);
    } else if (liquid) {
        if ((draw & (SPEED - 1)) >= current * traits[EROSION] / 256) return;
        words[AT(y - 1) + DRIFT] = words[at + DRIFT];
        swap(ARGS, at, AT(y - 1));
        STIR(y - 1);
    } else {
        set_climb(ARGS, at, 0);
        if (phase_of(cell) == POWDER) scatter(ARGS, at, draw >> 12, speed * 2 / 5);
    }
}

// Fills a gap that has opened behind falling liquid, so that a stream thins as it speeds up, and does not break.
void stretch(PARAMS, ivec4 line, int y) {
    if (y < 2 || !is_air(words[AT(y - 1)])) return;
    int cell = words[AT(y)], leader = words[AT(y - 2)];
    if (!same_liquid(cell, leader) || (leader & (SUPPORTED | RISING)) != 0) return;
    if (mass_of(cell) + mass_of(leader) < 4 * FILM) return;
    for (int j = y; j >= y - 2; j -= 2) pour(ARGS, AT(j), AT(y - 1), mass_of(words[AT(j)]) / 3);
    STIR(y - 1);
    STIR(y - 2);
}

// Moves the unsupported cell at `y` down, and returns where to. `was_supported` is as of the last step.
int fall(PARAMS, ivec4 line, int y, bool was_supported, int rounding) {
    int at = AT(y), cell = words[at], draw = draw_for(line.w, 4 * y + 2);
    bool gas = phase_of(cell) == GAS;
    int speed = min((gas ? 0 : GRAVITY) - velocity(ARGS, at, 1), MAX_SPEED), to = y;
    if (was_supported && !gas) {
        // What stands on a heap or in a pool follows it down at once, so that no void opens there.
        while (to > y - REACH && to > 0 && passes(cell, words[AT(to - 1)])) to--;
        if (to < y && (words[AT(to)] & SUPPORTED) != 0) speed = 0;
        else to = y;
        if (to == y && phase_of(cell) == POWDER) speed += (draw >> 12) & (SPEED / 4 - 1);
    }
    set_climb(ARGS, at, -speed);
    STIR(y);
    int goal = y - cells_moved(speed, rounding);
    while (to > goal && to > 0 && passes(cell, words[AT(to - 1)])) to--;
    if (to > goal && !gas && (words[AT(to)] & SUPPORTED) == 0) {
        int under = AT(to - 1), below = words[under];
        STIR(to - 1);
        if (same_liquid(cell, below) && mass_of(cell) + mass_of(below) <= FULL) {
            pour(ARGS, at, under, mass_of(cell));
            return to - 1;
        }
        if (is_loose(below)) collide(ARGS, under, at, draw >> 12);
    }
    if (to < y) {
        swap(ARGS, at, AT(to));
        STIR(to);
    }
    if (phase_of(cell) == LIQUID) stretch(ARGS, line, to);
    return to;
}

void set_footing(PARAMS, ivec4 line, int y, int footing) {
    int at = AT(y), cell = words[at];
    if (phase_of(cell) == SOLID || (cell & FOOTING) == footing) return;
    words[at] = (cell & ~FOOTING) | footing;
    STIR(y);
}

// Lets everything from `low` up to `high` fall. Returns the range that holds pooled liquid or stale pressure.
ivec2 drop_all(PARAMS, ivec4 line, int low, int high, int rounding) {
    int below = SOLID, shock = 0, first_wet = high, last_wet = low - 1;
    int footing = low == 0 ? FOOTING : words[AT(low)] & FOOTING;
    for (int y = low; y < high; y++) {
        if (is_bare(ARGS, line, y) && footing == 0) {
            below = shock = 0;
            y += FETCHED - 1;
            continue;
        }
        int at = AT(y), cell = words[at], to = y;
        bool was_supported = (cell & SUPPORTED) != 0;
        bool on_bubble = was_supported && phase_of(cell) == LIQUID && phase_of(below) == GAS && !is_air(below);
        if (on_bubble) footing = below & SUPPORTED;
        set_footing(ARGS, line, y, footing);
        if (is_loose(cell) && shock > 0 && phase_of(cell) != GAS) {
            set_climb(ARGS, at, max(velocity(ARGS, at, 1), shock));
            scatter(ARGS, at, draw_for(line.w, 4 * y + 3), shock / 3);
            STIR(y);
        } else if (is_loose(cell) && (cell & RISING) == 0) {
            if (footing == 0) to = fall(ARGS, line, y, was_supported, rounding);
            else settle(ARGS, line, y, below);
        }
        bool landed = (words[AT(to)] & SUPPORTED) != 0;  // in the air, every footing is 0 before and after
        for (int j = to; j < y && landed; j++) set_footing(ARGS, line, j + 1, footing_on(words[AT(j)]));
        below = words[at];
        footing = footing_on(below);
        shock = shock_after(ARGS, cell, shock);
        bool liquid = phase_of(cell) == LIQUID || phase_of(below) == LIQUID;
        if ((liquid && landed) || words[at + LOAD] != 0) {
            first_wet = min(first_wet, max(to - 1, low));
            last_wet = y;
        }
    }
    return ivec2(first_wet, last_wet + 1);
}
