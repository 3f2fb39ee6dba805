// How a cell is drawn. voxca/automata/sandbox/looks.py makes the palettes.
#pragma scalar int style
#include "sandbox/cell.h"

// The palette index and the shade.
ivec2 look_of(PARAMS, int at) {
    int cell = words[at], mass = mass_of(cell), kind = (cell & KIND_BITS) >> KIND_SHIFT;
    if (style == HEAT_MAP) {
        int warmth = high_half(words[at + HEAT]);
        return ivec2(kind == AIR ? 0 : AT_AIR_TEMPERATURE + divided(127 * warmth, magnitude(warmth) + 150 * DEGREE), 0);
    }
    int age = ((cell >> AGE_SHIFT) & MAX_AGE) * 36, other = trait_of(ARGS, cell, OTHER_LOOK);
    if ((cell & BURNING) != 0) return ivec2(other, age);
    if (phase_of(cell) != LIQUID) return ivec2(kind, age);
    if (mass < FULL && other != kind && !is_pressed(ARGS, at)) {
        // From the side, thin liquid in the air is drawn stronger than it is, so that a stream can be seen.
        int level = style == IN_DEPTH ? mass / 8 : (cell & SUPPORTED) != 0 ? mass / 4 : 96 + mass / 4;
        return style == IN_DEPTH && mass < FILM ? ivec2(AIR, 0) : ivec2(other, min(level, 255));
    }
    int depth = 255 - 255 * 1024 / (1024 + (pressure_at(ARGS, at) >> 7));
    return ivec2(kind, trait_of(ARGS, cell, AGEING) != 0 ? age : depth);
}
