// How the cells of a 2x2 block move. Each function returns whether any throw of the dice could have changed them.
#include "sandbox/cell.h"

#define SWAP(first, second) { int held_ = first; first = second; second = held_; }

int rank_of(int cell) {
    if (cell < 0) return (cell >> RANK_SHIFT) & RANK_MASK;
    return mass_in(cell) == 0 ? AIR_RANK : water_in(cell) >= oil_in(cell) ? WATER_RANK : OIL_RANK;
}

bool displaces(int heavy, int light) {
    bool movable = phase_of(heavy) != SOLID && phase_of(light) != SOLID;
    bool jammed = phase_of(heavy) == POWDER && phase_of(light) == POWDER;
    return movable && !jammed && rank_of(heavy) > rank_of(light);
}

// Liquid drops as far as there is room, water first; then oil trades places with water above it.
bool pour(OUT(int, low), OUT(int, high), bool rises) {
    int below = REF(low), above = REF(high);
    int room = max(FULL - mass_in(below), 0);
    int water_drop = min(water_in(above), room);
    int oil_drop = min(oil_in(above), room - water_drop);
    int headroom = MASS_MASK - max(water_in(below), oil_in(above));
    int trade = min(min(oil_in(below), water_in(above) - water_drop), headroom);
    int traded = rises ? trade : 0;
    int moved = water_drop + traded + (oil_drop - traded) * (1 << OIL_SHIFT);
    REF(low) = below + moved;
    REF(high) = (above - moved) & ~(traded > 0 ? AFLOAT : 0);
    return (water_drop | oil_drop | trade) != 0;
}

// `roll` is from 0 to 7. Were falling certain, falling matter would form stripes.
bool fall(OUT(int, low), OUT(int, high), int roll) {
    if (is_wet(REF(low)) && REF(high) >= 0) return pour(low, high, roll >= 3);
    bool sinks = displaces(REF(high), REF(low));
    int drag = !is_empty(REF(low)) ? 3 : REF(high) < 0 ? 2 : 1;
    if (sinks && roll >= drag) SWAP(REF(low), REF(high));
    return sinks;
}

bool slides(int top, int below, int side, int diagonal) {
    bool loose = top < 0 && phase_of(top) != GAS;
    return loose && !displaces(top, below) && displaces(top, side) && displaces(top, diagonal);
}

// The chance in 8 of sliding. It is less in mid-air, so that a falling clump holds together.
int slip(int cell) { return is_supported(cell) ? 7 : 3; }

int launched(int cell, int heading) { return is_supported(cell) ? (cell & ~HEADING) | TUMBLING | heading : cell; }

bool heads_along(int cell, int flow) { return ((cell & HEADING) != 0) == ((flow & FLOW_BACK) != 0); }

// The chance in 16 that a cell trades places with the one beside it, which lies along `flow`.
int urge_of(int cell, int other, int flow) {
    bool runs = phase_of(cell) == LIQUID && is_supported(cell);
    bool tumbles = cell < 0 && (cell & TUMBLING) != 0;
    if ((runs || tumbles) && heads_along(cell, flow) && displaces(cell, other)) return runs ? 14 : 12;
    if (cell < 0) return phase_of(cell) == GAS && phase_of(other) >= LIQUID ? 4 : 0;
    if (is_wet(cell) && !is_supported(cell) && is_empty(other)) return (cell & FLOW_MASK) == flow ? 7 : 0;
    bool bubble = (cell & AFLOAT) == 0 && oil_in(cell) >= HALF;
    return bubble && other >= 0 && water_in(other) >= HALF ? 3 : 0;
}

// A whole liquid turns back from what it cannot displace, and what flies loses its way.
int steer(int cell, int other, int flow, bool tires) {
    if (phase_of(cell) == LIQUID && heads_along(cell, flow) && !displaces(cell, other)) return cell ^ HEADING;
    return (cell < 0 || !is_supported(cell)) && tires ? cell & ~(cell < 0 ? TUMBLING : FLOW_MASK) : cell;
}

// `roll` is from 0 to 15.
bool drift(OUT(int, left), OUT(int, right), int flow, int roll) {
    int first = REF(left), second = REF(right);
    int urge = max(urge_of(first, second, flow), urge_of(second, first, flow | FLOW_BACK));
    bool tires = urge > 0 && roll >= 13;
    REF(left) = steer(first, second, flow, tires);
    REF(right) = steer(second, first, flow | FLOW_BACK, tires);
    bool restless = urge > 0 || REF(left) != first || REF(right) != second;
    if (roll < urge) SWAP(REF(left), REF(right));
    return restless;
}

// Whether the current above a grain could lift it to the cell ahead.
bool scours(int grain, int above, int ahead, int flow) {
    return phase_of(grain) == POWDER && is_wet(above) && (above & FLOW_MASK) == flow && ahead >= 0;
}

// The block is lower left, lower right, upper left, upper right, and `flow` is the way from left to right.
bool move(OUT(ivec4, block), int flow, int lift_chance, int roll) {
    int low_left = REF(block).x, low_right = REF(block).y, left = REF(block).z, right = REF(block).w;
    bool to_right = slides(left, low_left, right, low_right);
    bool to_left = slides(right, low_right, left, low_left);
    int grip = (roll >> 24) & 7;
    if (to_right && grip < slip(left)) {
        SWAP(left, low_right);
        low_right = launched(low_right, 0);
    }
    if (to_left && grip < slip(right)) {
        SWAP(right, low_left);
        low_left = launched(low_left, HEADING);
    }

    bool left_falls = fall(ADDRESS(low_left), ADDRESS(left), (roll >> 2) & 7);
    bool right_falls = fall(ADDRESS(low_right), ADDRESS(right), (roll >> 5) & 7);
    bool low_drifts = drift(ADDRESS(low_left), ADDRESS(low_right), flow, (roll >> 8) & 15);
    bool high_drifts = drift(ADDRESS(left), ADDRESS(right), flow, (roll >> 12) & 15);

    bool forth = scours(low_left, left, right, flow);
    bool back = scours(low_right, right, left, flow | FLOW_BACK);
    bool lifts = ((roll >> 16) & 255) < lift_chance && forth != back;
    if (forth && lifts) SWAP(low_left, right);
    if (back && lifts) SWAP(low_right, left);

    REF(block) = ivec4(low_left, low_right, left, right);
    return to_right || to_left || left_falls || right_falls || low_drifts || high_drifts || forth || back;
}
