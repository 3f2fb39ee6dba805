// Reads and changes cells. voxca/automata/sandbox/cell.py lays out their bits, and defines every constant.
// `at` is the index of a cell in `words` or in a copy (see staged.h), and `cell` is its matter word.
#include "hash.h"
#include "sandbox/homes.h"
#pragma readonly int traits

#ifndef STAGED
#define MATTER_OF(at) words[at]
#define DRIFT_OF(at) words[(at) + DRIFT]
#define HEAT_OF(at) words[(at) + HEAT]
#define LOAD_OF(at) words[(at) + LOAD]
#define PLACE_BITS FOOTING
#endif

int low_half(int word) { return ((word & 0xFFFF) ^ 0x8000) - 0x8000; }
int high_half(int word) { return word >> 16; }
int halves(int low, int high) { return (low & 0xFFFF) | (high * 65536); }
int magnitude(int value) { return int(abs(value)); }

// Rounds towards zero, so that left and right are treated alike.
int divided(int value, int divisor) {
    int quotient = int(uint(magnitude(value)) / uint(divisor));
    return value < 0 ? -quotient : quotient;
}

// The same for a constant divisor, whose product with the value must fit 32 bits. NVIDIA's GLSL compiler would do
// a whole division, which is ten times the work.
int divided_small(int value, int divisor) {
    int quotient = int(mul_hi(uint(magnitude(value)), 0xFFFFFFFFu / uint(divisor) + 1u));
    return value < 0 ? -quotient : quotient;
}

// 30 random bits.
int draw_for(int seed, int index) { return int(hash_pair(uint(seed), uint(index)) >> 2); }

// From -limit to limit, by the low byte of a draw.
int spread(int draw, int limit) { return divided_small((2 * (draw & 255) - 255) * limit, 255); }

int mass_of(int cell) { return (cell >> MASS_SHIFT) & MAX_MASS; }
int with_mass(int cell, int mass) { return (cell & ~(MAX_MASS << MASS_SHIFT)) | (mass << MASS_SHIFT); }
int phase_of(int cell) { return cell & PHASE_BITS; }
bool is_air(int cell) { return (cell & KIND_BITS) == 0; }
bool is_loose(int cell) { return (cell & KIND_BITS) != 0 && (cell & PHASE_BITS) != SOLID; }
bool is_pooled(int cell) { return (cell & (PHASE_BITS | SUPPORTED | RISING)) == (LIQUID | SUPPORTED); }
bool same_liquid(int cell, int other) { return phase_of(cell) == LIQUID && ((cell ^ other) & KIND_BITS) == 0; }

// The footing of the place above a cell.
int footing_on(int cell) {
    int phase = phase_of(cell), own = (cell & RISING) != 0 ? 0 : cell;
    int passed_on = ((1 << (uint(phase) / uint(LIQUID))) - 1) * SUPPORTED;  // gas none, liquid SUPPORTED, powder both
    return phase == SOLID ? FOOTING : own & passed_on;
}

// Whether a moving cell goes through another as if it were not there.
bool passes(int cell, int other) { return phase_of(other) == GAS && ((cell ^ other) & KIND_BITS) != 0; }

int trait_of(PARAMS, int cell, int trait) { return traits[FIRST_ROW + (cell & STATE_BITS) * ROW + trait]; }
bool is_denser(PARAMS, int cell, int other) { return trait_of(ARGS, cell, RANK) > trait_of(ARGS, other, RANK); }

int pressure_at(PARAMS, int at) { return LOAD_OF(at) & MAX_PRESSURE; }

// Whether a liquid bears the weight of more than two cells of itself.
bool is_pressed(PARAMS, int at) {
    return pressure_at(ARGS, at) > trait_of(ARGS, MATTER_OF(at), WEIGHT) * (2 * FULL / WATER_WEIGHT);
}

int velocity(PARAMS, int at, int axis) {
    int word = axis == 1 ? HEAT_OF(at) : DRIFT_OF(at);
    return axis == 2 ? high_half(word) : low_half(word);
}

void set_drift(PARAMS, int at, int axis, int speed) {
    int word = DRIFT_OF(at), held = clamp(speed, -MAX_SPEED, MAX_SPEED);
    DRIFT_OF(at) = axis == 2 ? halves(word, held) : halves(held, high_half(word));
}

void set_climb(PARAMS, int at, int speed) {
    HEAT_OF(at) = halves(clamp(speed, -MAX_SPEED, MAX_SPEED), high_half(HEAT_OF(at)));
    MATTER_OF(at) = (MATTER_OF(at) & ~RISING) | (speed > 0 ? RISING : 0);
}

// Adds a random horizontal velocity, alike in every direction that the world has.
void scatter(PARAMS, int at, int draw, int limit) {
    int x = size.x > 1 ? spread(draw, limit) : 0, z = size.z > 1 ? spread(draw >> 8, limit) : 0;
    bool in_corner = x * x + z * z > limit * limit;
    set_drift(ARGS, at, 0, velocity(ARGS, at, 0) + (in_corner ? divided_small(2 * x, 3) : x));
    set_drift(ARGS, at, 2, velocity(ARGS, at, 2) + (in_corner ? divided_small(2 * z, 3) : z));
}

// A place keeps its footing, whatever is put there.
void put(PARAMS, int at, int cell, int drift, int heat) {
    MATTER_OF(at) = (MATTER_OF(at) & PLACE_BITS) | (cell & ~PLACE_BITS);
    DRIFT_OF(at) = drift;
    HEAT_OF(at) = heat;
}

void put_air(PARAMS, int at) { put(ARGS, at, trait_of(ARGS, AIR, FRESH), 0, 0); }

void swap(PARAMS, int at, int to) {
    int cell = MATTER_OF(at), drift = DRIFT_OF(at), heat = HEAT_OF(at);
    put(ARGS, at, MATTER_OF(to), DRIFT_OF(to), HEAT_OF(to));
    put(ARGS, to, cell, drift, heat);
}

// Moves each half of a word `share` 256ths of the way to that of another.
int mixed(int word, int other, int share) {
    return halves(low_half(word) + divided((low_half(other) - low_half(word)) * share, 256),
                  high_half(word) + divided((high_half(other) - high_half(word)) * share, 256));
}

// Moves some liquid, with its velocity and its heat, into air or the same liquid. Returns how much fitted.
int pour(PARAMS, int at, int to, int wanted) {
    int cell = MATTER_OF(at), held = mass_of(MATTER_OF(to)), amount = min(wanted, MAX_MASS - held);
    if (amount <= 0) return 0;
    int share = divided(amount * 256, held + amount);
    int heat = mixed(HEAT_OF(to), HEAT_OF(at), share);
    if (is_pooled(MATTER_OF(to)) && low_half(heat) > 0) heat = halves(0, high_half(heat));
    int filled = with_mass(held == 0 ? cell : MATTER_OF(to), held + amount) & ~RISING;
    put(ARGS, to, filled | (low_half(heat) > 0 ? RISING : 0), mixed(DRIFT_OF(to), DRIFT_OF(at), share), heat);
    if (amount == mass_of(cell)) put_air(ARGS, at);
    else MATTER_OF(at) = cell - (amount << MASS_SHIFT);
    return amount;
}
