// How the cells of a 2x2 block age and react, by the table that voxca/automata/sandbox/table.py builds.
#include "hash.h"
#include "sandbox/grid.h"
#pragma readonly int table

// The kind that reacts: a slick of oil covers the water in its cell.
int exposed(int cell) { return cell >= 0 && oil_in(cell) >= FILM ? OIL : kind_of(cell); }

int become(PARAMS, int cell, int before, int after) {
    if (after == before) return cell;
    int amount = AMOUNT_UNIT * ((cell & AMOUNT_MASK) + 1);
    if (cell >= 0) {
        amount = before == AIR ? FULL : before == WATER ? water_in(cell) : oil_in(cell);
        int rest = cell & ~(MASS_MASK << (before == OIL ? OIL_SHIFT : 0));
        if (mass_in(rest) > 0) return rest;  // the other liquid stays, and leaves no room for the product
    }
    int fresh = table[FRESH + after];
    if (fresh < 0) return (fresh & ~AMOUNT_MASK) | ((min(amount, FULL) - 1) / AMOUNT_UNIT);
    return after == AIR ? 0 : after == WATER ? amount : amount << OIL_SHIFT;
}

bool grow_older(PARAMS, int at, uint roll) {
    int cell = cells[at], kind = kind_of(cell);
    int chance = table[AGEING + kind];
    if (chance != 0 && int(hash_pair(roll, uint(at)) % uint(CERTAIN)) < chance) {
        bool spent = (cell & AGE_MASK) == AGE_MASK;
        cells[at] = spent ? become(ARGS, cell, kind, table[REMAINS + kind]) : cell + (1 << AGE_SHIFT);
    }
    return chance != 0;
}

bool meet(PARAMS, int here, int there, uint roll) {
    int first = cells[here], second = cells[there];
    int one = exposed(first), other = exposed(second);
    int pair = table[PAIRS + one * KINDS + other];
    if (pair == 0) return false;
    if ((pair & FEEDS_FIRST) != 0 && first < 0) first &= ~AGE_MASK;
    if ((pair & FEEDS_SECOND) != 0 && second < 0) second &= ~AGE_MASK;
    int place = pair & (FEEDS_FIRST - 1);
    if (place != 0) {
        int luck = int(hash_pair(roll, uint(there - here)) % uint(CERTAIN));
        int outcome = table[place];
        while (outcome != 0 && luck >= (outcome >> 14)) outcome = table[++place];
        if (outcome != 0) {
            first = become(ARGS, first, one, (outcome >> 7) & KIND_MASK);
            second = become(ARGS, second, other, outcome & KIND_MASK);
        }
    }
    cells[here] = first;
    cells[there] = second;
    return true;
}

// Returns whether any throw could have changed the block.
bool react(PARAMS, int corner, int across, int up, uint roll) {
    if ((roll >> 31) != 0u) {  // mirrored, so that neither side reacts first
        corner += across;
        across = -across;
    }
    bool restless = false;
    for (int one = 0; one < 4; one++) {
        int here = corner + (one & 1) * across + (one >> 1) * up;
        for (int other = one + 1; other < 4; other++) {
            int there = corner + (other & 1) * across + (other >> 1) * up;
            if (meet(ARGS, here, there, hash_pair(roll, uint(one)))) restless = true;
        }
        if (grow_older(ARGS, here, roll)) restless = true;
    }
    return restless;
}
