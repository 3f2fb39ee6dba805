// A line of cells along AXIS: (x, y, z) of its cell 0, and the seed of its draws in this step.
#include "sandbox/cell.h"

#define ALONG ivec3(AXIS == 0 ? 1 : 0, AXIS == 1 ? 1 : 0, AXIS == 2 ? 1 : 0)
#define STORED_AT(j) cell_at(ARGS, line.xyz + ALONG * (j))
#ifndef STAGED
#define AT(j) STORED_AT(j)
#define STIR(j) stir(ARGS, AT(j))
#endif
#pragma scalar int time, draws

// Where a group takes ABREAST lines, and PARTS threads share each: which line this thread has, and which part.
#define own_lane (local_id.x % ABREAST)
#define part_index (local_id.x / ABREAST)

// The line through a place.
ivec4 line_through(PARAMS, ivec3 place) {
    ivec3 first = place - place * ALONG;
    return ivec4(first.x, first.y, first.z, draw_for(draw_for(draw_for(draws, first.z), first.y), first.x));
}

int rounding_of(PARAMS, ivec4 line) { return draw_for(line.x + line.y, line.z + line.y * 32768) + time * GOLDEN; }

// Cells that something moves in this step. A line rounds all of its speeds alike, and evenly over time, so that a
// body holds together.
int cells_moved(int speed, int rounding) { return (speed + (rounding & (SPEED - 1))) >> SPEED_SHIFT; }

// The push of a blast on the next cell of a line, from its push on this one.
int shock_after(PARAMS, int cell, int shock) {
    if ((cell & STATE_BITS) == traits[BLAST_STATE]) return min(shock + SPEED, 3 * SPEED);
    return phase_of(cell) == SOLID ? 0 : max(shock - (phase_of(cell) == GAS ? SPEED * 3 / 8 : SPEED / 16), 0);
}
