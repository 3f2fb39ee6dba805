// Lets the cells of a 2x2x2 block share heat, react and age, by the table that sandbox/table.py builds.
#pragma buffer int status
#include "sandbox/cell.h"
#pragma scalar int time, draws, offsets

int temperature(PARAMS, int at) { return high_half(words[at + HEAT]); }
void set_temperature(PARAMS, int at, int warmth) { words[at + HEAT] = halves(words[at + HEAT], warmth); }

// A liquid turns solid only where it rests and is at least half full, or solids would hang in the air and swell.
bool can_become(PARAMS, int cell, int state) {
    bool sets = phase_of(cell) == LIQUID && phase_of(trait_of(ARGS, state, FRESH)) == SOLID;
    return !sets || (is_pooled(cell) && mass_of(cell) >= HALF);
}

// The cell keeps its mass, so that steam gives back the water that it came from.
void become(PARAMS, int at, int state) {
    int cell = words[at];
    if (state == (cell & STATE_BITS) || !can_become(ARGS, cell, state)) return;
    if (state == AIR) {
        put_air(ARGS, at);
        return;
    }
    int fresh = trait_of(ARGS, state, FRESH);
    if (((cell ^ state) & KIND_BITS) == 0) fresh += phase_of(cell) - phase_of(fresh);  // what fell stays loose
    bool moves = phase_of(fresh) != SOLID;
    if (!is_air(cell)) fresh = with_mass(fresh, mass_of(cell));
    words[at] = fresh | (moves ? cell & (FOOTING | RISING) : 0);
    words[at + HEAT] = halves(moves ? words[at + HEAT] : 0, trait_of(ARGS, state, WARMTH));
    if (!moves) words[at + DRIFT] = 0;
}

// Air stays at its own temperature. Returns whether any draw could have passed heat.
bool conduct(PARAMS, int here, int there, int draw) {
    int gap = temperature(ARGS, here) - temperature(ARGS, there);
    if (magnitude(gap) <= HEAT_SLACK) return false;
    int share = min(trait_of(ARGS, words[here], CONDUCTION), trait_of(ARGS, words[there], CONDUCTION));
    int passed = (magnitude(gap) * (share / 2) + (draw & (CERTAIN / 2 - 1))) / (CERTAIN / 2);
    if (gap < 0) passed = -passed;
    if (!is_air(words[here])) set_temperature(ARGS, here, temperature(ARGS, here) - passed);
    if (!is_air(words[there])) set_temperature(ARGS, there, temperature(ARGS, there) + passed);
    return share > 1;
}

// Unless it burns, a liquid acts on its neighbour as often as its cell is full:
// spreading it thin gains nothing.
bool acts(int cell, int dose) { return (cell & (PHASE_BITS | BURNING)) != LIQUID || dose < mass_of(cell); }

// Returns whether the two can react.
bool meet(PARAMS, int here, int there, int draw) {
    int pair = traits[PAIRS + (words[here] & STATE_BITS) * traits[STATE_COUNT] + (words[there] & STATE_BITS)];
    if ((pair & FEEDS_FIRST) != 0) words[here] &= ~(MAX_AGE << AGE_SHIFT);
    if ((pair & FEEDS_SECOND) != 0) words[there] &= ~(MAX_AGE << AGE_SHIFT);
    // One loop over the whole list: llvmpipe loses a value that was loaded in a loop which other threads go on with.
    int chosen = 0;
    for (int outcome = pair & (FEEDS_FIRST - 1); outcome != 0 && traits[outcome] != 0; outcome += OUTCOME)
        if (chosen == 0 && (draw & (CERTAIN - 1)) < traits[outcome]) chosen = outcome;
    if (chosen != 0) {
        int dose = draw_for(draw, 0) & (FULL - 1);
        bool first = acts(words[there], dose), second = acts(words[here], dose);
        if (first) become(ARGS, here, traits[chosen + 1]);
        if (second) become(ARGS, there, traits[chosen + 2]);
    }
    return pair != 0;
}

// A triangle wave from -256 to 256, with a period of 1024.
int wave(int phase) { return magnitude((phase & 1023) - 512) - 256; }

// Draws a gas towards the wind, its buoyancy, and eddies: three shear waves, which neither gather nor thin it.
void swirl(PARAMS, int at, ivec3 place, int draw) {
    int a = wave(17 * place.x + 23 * place.y + 7 * place.z - 13 * time);
    int b = wave(-31 * place.x + 19 * place.y + 13 * place.z - 14 * time);
    int c = wave(5 * place.x + 21 * place.y - 29 * place.z - 11 * time);
    int buoyancy = is_denser(ARGS, words[at], AIR) ? -SPEED / 2 : SPEED * 5 / 8;
    int x = size.x > 1 ? traits[WIND_X] + 8 * a + 5 * b : 0;
    int z = size.z > 1 ? traits[WIND_Z] + 8 * c - 4 * b + 2 * a : 0;
    int y = buoyancy - 6 * a + 8 * b + (size.z > 1 ? 6 * c : 0);
    set_drift(ARGS, at, 0, divided(7 * velocity(ARGS, at, 0) + x, 8));
    set_drift(ARGS, at, 2, divided(7 * velocity(ARGS, at, 2) + z, 8));
    set_climb(ARGS, at, divided(3 * velocity(ARGS, at, 1) + y, 4));
    scatter(ARGS, at, draw, SPEED / 16);
}

// What happens to a cell by itself. Returns whether any draw could have changed it.
bool change(PARAMS, int at, ivec3 place, int draw) {
    int cell = words[at], warmth = temperature(ARGS, at), ageing = trait_of(ARGS, cell, AGEING);
    bool hot = warmth > trait_of(ARGS, cell, HEATED_AT), cold = warmth < trait_of(ARGS, cell, COOLED_AT);
    int product = trait_of(ARGS, cell, hot ? HEATED_INTO : COOLED_INTO);
    bool turns = (hot || cold) && can_become(ARGS, cell, product);
    bool gas = phase_of(cell) == GAS, kept = trait_of(ARGS, cell, KEEPS_WARM) != 0;
    if (kept) set_temperature(ARGS, at, trait_of(ARGS, cell, WARMTH));
    if (gas) swirl(ARGS, at, place, draw_for(draw, 0));
    int age = ((cell >> AGE_SHIFT) & MAX_AGE) + (ageing + (draw & (CERTAIN - 1))) / CERTAIN;
    if (turns && (draw >> 27) == 0) {  // one step in eight, as melting and boiling take time
        become(ARGS, at, product);
        if (phase_of(words[at]) != GAS) set_temperature(ARGS, at, warmth);
    } else if (age > MAX_AGE) {
        bool residue = (draw_for(draw, 1) & (CERTAIN - 1)) < trait_of(ARGS, cell, RESIDUE_CHANCE);
        become(ARGS, at, trait_of(ARGS, cell, residue ? RESIDUE : REMAINS));
    } else {
        words[at] = (words[at] & ~(MAX_AGE << AGE_SHIFT)) | (age << AGE_SHIFT);
    }
    return turns || gas || ageing != 0 || warmth != temperature(ARGS, at);
}

// `low` is the block's first corner, which may lie just outside the world.
void step_block(PARAMS, ivec3 low) {
    int ats[8], lively = 0;
    for (int i = 0; i < 8; i++) {
        ivec3 place = low + corner_of(i);
        ats[i] = in_world(ARGS, place) ? cell_at(ARGS, place) : -1;
        if (ats[i] >= 0) lively |= (words[ats[i]] & LIVELY) | temperature(ARGS, ats[i]);
    }
    if (lively == 0) return;
    bool awake = false;
    for (int i = 0; i < 8; i++) {
        if (ats[i] >= 0 && !is_wanted(ARGS, ats[i] >> HOME_SHIFT)) return;
        awake = awake || (ats[i] >= 0 && is_restless(ARGS, ats[i] >> HOME_SHIFT));
    }
    if (!awake) return;

    int seed = draw_for(draw_for(draw_for(draws, low.z + 1), low.y + 1), low.x + 1), restless = 0;
    for (int turn = 0; turn < 8; turn++) {
        int i = turn ^ (seed & 7);  // mirrored at random, so that no side reacts first
        for (int later = turn + 1; later < 8 && ats[i] >= 0; later++) {
            int k = later ^ (seed & 7), apart = i ^ k;
            if (ats[k] < 0) continue;
            int draw = draw_for(seed, 8 * i + k);
            bool passed = (apart & (apart - 1)) == 0 && conduct(ARGS, ats[i], ats[k], draw >> 15);
            bool met = ((words[ats[i]] | words[ats[k]]) & LIVELY) != 0 && meet(ARGS, ats[i], ats[k], draw);
            if (passed || met) restless |= (1 << i) | (1 << k);
        }
    }
    for (int i = 0; i < 8; i++) {
        bool changed = ats[i] >= 0 && !is_air(words[ats[i]])
            && change(ARGS, ats[i], low + corner_of(i), draw_for(seed, 9 * i));
        if (changed || ((restless >> i) & 1) != 0) stir(ARGS, ats[i]);
    }
}

// A group takes the blocks that start in one brick. Those before the world's first cells go with the first bricks.
void run(PARAMS) {
    int home = group_index;
    if (RECORD_OF(home, REACTING) != clock || !is_wanted(ARGS, home) || status[HALTED_AT] != 0) return;
    ivec3 origin = origin_of(ARGS, home), offset = corner_of(offsets);
    ivec3 early = offset * (1 - min(origin, ivec3(1, 1, 1)));
    ivec3 counts = ivec3(BRICK / 2, BRICK / 2, (SLICES + 1) / 2) + early;
    for (int job = local_id.x; job < counts.x * counts.y * counts.z; job += GROUP) {
        ivec3 block = ivec3(job % counts.x, job / counts.x % counts.y, job / counts.x / counts.y);
        step_block(ARGS, origin + offset + 2 * (block - early));
    }
}
