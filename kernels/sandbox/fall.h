// Moves a cell of a column down, and works out whether it is supported. It looks at no more than the REACH + 2
// cells below, which must have had their turn.
#include "sandbox/column.h"

// Lets a supported cell trade places with a lighter one below, or be scoured by a current, or come to a stop.
void settle(PARAMS, ivec4 line, int y, int below) {
    int at = AT(y), cell = MATTER_OF(at), speed = -velocity(ARGS, at, 1);
    bool liquid = phase_of(cell) == LIQUID, on_liquid = phase_of(below) == LIQUID;
    if (same_liquid(cell, below)) return;
    bool sinks = (liquid || on_liquid) && is_loose(below) && is_denser(ARGS, cell, below);
    int current = liquid && phase_of(below) == POWDER && traits[EROSION] != 0
        ? magnitude(velocity(ARGS, at, 0)) + magnitude(velocity(ARGS, at, 2)) - SPEED / 4 : 0;
    bool afloat = !liquid && on_liquid && DRIFT_OF(at) != DRIFT_OF(AT(y - 1));
    if (!sinks && current <= 0 && !afloat && (liquid || speed == 0)) return;

    int draw = draw_for(line.w, 4 * y + 1);
    STIR(y);
    if (afloat && speed < SPEED) DRIFT_OF(at) = DRIFT_OF(AT(y - 1));
    if (sinks) {
        int under = AT(y - 1), drag = max(trait_of(ARGS, cell, DRAG), trait_of(ARGS, below, DRAG));
        // Its chance in SPEED is speed + SPEED * 128 / (256 + drag).
        if (((draw & (SPEED - 1)) - speed + 1) * (256 + drag) > SPEED * 128) return;
        set_climb(ARGS, at, -(speed * 3 / 4));
        swap(ARGS, at, under);
        if (on_liquid && speed > SPEED) scatter(ARGS, at, draw >> 12, speed);
        STIR(y - 1);
    } else if (liquid) {
        if ((draw & (SPEED - 1)) >= current * traits[EROSION] / 256) return;
        DRIFT_OF(AT(y - 1)) = DRIFT_OF(at);
        swap(ARGS, at, AT(y - 1));
        STIR(y - 1);
    } else {
        set_climb(ARGS, at, 0);
        if (phase_of(cell) == POWDER) scatter(ARGS, at, draw >> 12, divided_small(speed * 2, 5));
    }
}

// Fills a gap that has opened behind falling liquid, so that a stream thins as it speeds up, and does not break.
void stretch(PARAMS, ivec4 line, int y) {
    if (y < 2 || !is_air(MATTER_OF(AT(y - 1)))) return;
    int cell = MATTER_OF(AT(y)), leader = MATTER_OF(AT(y - 2));
    if (!same_liquid(cell, leader) || (leader & (SUPPORTED | RISING)) != 0) return;
    if (mass_of(cell) + mass_of(leader) < 4 * FILM) return;
    for (int j = y; j >= y - 2; j -= 2) pour(ARGS, AT(j), AT(y - 1), divided_small(mass_of(MATTER_OF(AT(j))), 3));
    STIR(y - 1);
    STIR(y - 2);
}

// Moves the unsupported cell at `y` down, and returns where to. `was_supported` is as of the last step.
int fall(PARAMS, ivec4 line, int y, bool was_supported, int rounding) {
    int at = AT(y), cell = MATTER_OF(at), draw = draw_for(line.w, 4 * y + 2);
    bool gas = phase_of(cell) == GAS;
    int speed = min((gas ? 0 : GRAVITY) - velocity(ARGS, at, 1), MAX_SPEED), to = y;
    if (was_supported && !gas) {
        // What stands on a heap or in a pool follows it down at once, so that no void opens there.
        while (to > y - REACH && to > 0 && passes(cell, MATTER_OF(AT(to - 1)))) to--;
        if (to < y && (MATTER_OF(AT(to)) & SUPPORTED) != 0) speed = 0;
        else to = y;
        if (to == y && phase_of(cell) == POWDER) speed += (draw >> 12) & (SPEED / 4 - 1);
    }
    set_climb(ARGS, at, -speed);
    STIR(y);
    int goal = y - cells_moved(speed, rounding);
    while (to > goal && to > 0 && passes(cell, MATTER_OF(AT(to - 1)))) to--;
    if (to > goal && !gas && (MATTER_OF(AT(to)) & SUPPORTED) == 0) {
        int under = AT(to - 1), below = MATTER_OF(under);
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
    int at = AT(y), cell = MATTER_OF(at);
    if (phase_of(cell) == SOLID || (cell & FOOTING) == footing) return;
    MATTER_OF(at) = (cell & ~FOOTING) | footing;
    STIR(y);
}

// Gives the cell at `y` its turn. `shock` is the push of a blast on it, and the result that on the next.
int drop(PARAMS, ivec4 line, int y, int cell, int shock, int rounding) {
    int at = AT(y), below = MATTER_OF(AT(y - 1)), to = y;
    bool was_supported = (cell & SUPPORTED) != 0;
    bool on_bubble = was_supported && phase_of(cell) == LIQUID && phase_of(below) == GAS && !is_air(below);
    int footing = on_bubble ? below & SUPPORTED : footing_on(below);
    set_footing(ARGS, line, y, footing);
    if (is_loose(cell) && shock > 0 && phase_of(cell) != GAS) {
        set_climb(ARGS, at, max(velocity(ARGS, at, 1), shock));
        scatter(ARGS, at, draw_for(line.w, 4 * y + 3), shock / 3);
        STIR(y);
    } else if (is_loose(cell) && (cell & RISING) == 0) {
        if (footing == 0) to = fall(ARGS, line, y, was_supported, rounding);
        else settle(ARGS, line, y, below);
    }
    if (to < y && (MATTER_OF(AT(to)) & SUPPORTED) != 0)  // in the air, every footing is 0 before and after
        for (int j = to; j < y; j++) set_footing(ARGS, line, j + 1, footing_on(MATTER_OF(AT(j))));
    return shock_after(ARGS, cell, shock);
}
