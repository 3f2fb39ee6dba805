// Up the V-cycle: adds the next level's estimate to the red cells as they were on the way down, then relaxes
// black, red, black and red. Each pass spoils one more cell round the tile, so only its middle is kept.
#include "river/level.h"
#pragma group TILE_SQUARES TILE_SQUARES
#pragma readonly float coarse
#pragma buffer float estimate
#pragma shared float tile[(2 * TILE_SQUARES + 2) * (2 * TILE_SQUARES + 2)]

#define SIDE (2 * TILE_SQUARES + 2)

// The cell (dx, dz) of the square whose first cell is i in the grid and t in the tile.
void relax(PARAMS, int i, int t, int dx, int dz) {
    i += dz * STRIDE + dx;
    t += dz * SIDE + dx;
    tile[t] = (residual[i] + around(i, tile[t - 1], tile[t + 1], tile[t - SIDE], tile[t + SIDE])) * reciprocal[i];
}

void run(PARAMS) {
    ivec2 place = local_id.xy;
    ivec2 square = group_id.xy * (TILE_SQUARES - 2 * TILE_HALO) + place - TILE_HALO;
    bool inside = square.x >= 0 && square.y >= 0 && !outside(square * 2);
    int i = index_of(square * 2), t = (2 * place.y + 1) * SIDE + 2 * place.x + 1;

    for (int k = place.y * TILE_SQUARES + place.x; k < SIDE * SIDE; k += TILE_SQUARES * TILE_SQUARES) tile[k] = 0.0f;
    sync_group();
    if (inside) {
        float below = coarse[coarse_index(square)];
        tile[t] = residual[i] * reciprocal[i] + below;
        tile[t + SIDE + 1] = residual[i + STRIDE + 1] * reciprocal[i + STRIDE + 1] + below;
    }
    for (int pass = 0; pass < 4; pass++) {
        sync_group();
        if (inside) {
            relax(ARGS, i, t, 1 - pass % 2, 0);
            relax(ARGS, i, t, pass % 2, 1);
        }
    }
    if (inside && min(place.x, place.y) >= TILE_HALO && max(place.x, place.y) < TILE_SQUARES - TILE_HALO) {
        estimate[i] = tile[t];
        estimate[i + 1] = tile[t + 1];
        estimate[i + STRIDE] = tile[t + SIDE];
        estimate[i + STRIDE + 1] = tile[t + SIDE + 1];
    }
}
