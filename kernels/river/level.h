// A level of the multigrid. A thread takes a square of four cells: red ones have an even x + z, and black an odd.
#include "river/grid.h"
#pragma readonly float residual, link_x, link_z, reciprocal

// The index of a square on the next level, whose sides are rounded up to even.
#define coarse_index(square) (((square).y + PAD) * ((grid.x + 2) / 4 * 2 + 2 * PAD) + (square).x + PAD)

// The weighted sum of the four neighbours of the cell i.
#define around(i, left, right, up, down) \
    ((link_x[i] * (left) + link_x[(i) + 1] * (right)) + (link_z[i] * (up) + link_z[(i) + STRIDE] * (down)))
