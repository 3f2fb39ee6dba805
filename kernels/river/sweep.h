// Red-black relaxation with no barrier and no stored sweep: a thread takes a square of four cells, and works
// out again the neighbours that it needs. Red cells have an even x + z. Coordinates include the padding.
#include "river/grid.h"
#pragma group LANES ROWS
#pragma readonly float residual, link_x, link_z, reciprocal

// The index of a cell's square on the next level, whose sides are rounded up to even.
#define coarse_index(x_, z_) (((z_) + PAD) / 2 * ((grid.x + 2) / 4 * 2 + 2 * PAD) + ((x_) + PAD) / 2)

// The weighted sum of `value` at the four neighbours of the cell (x, z), whose index is i.
#define around(value) ((link_x[i] * value(ARGS, x - 1, z) + link_x[i + 1] * value(ARGS, x + 1, z)) \
                     + (link_z[i] * value(ARGS, x, z - 1) + link_z[i + STRIDE] * value(ARGS, x, z + 1)))

// The kernel defines the first sweep, over the red cells.
float red(PARAMS, int x, int z);

float black(PARAMS, int x, int z) {
    int i = z * STRIDE + x;
    return (residual[i] + around(red)) * reciprocal[i];
}

float black_around(PARAMS, int x, int z) {
    int i = z * STRIDE + x;
    return around(black);
}
