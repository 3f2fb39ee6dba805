// The foot of the V-cycle: multiplies by the inverse matrix. `grid.x` counts the unknowns, which lie at `places`.
#pragma group LANES
#pragma scalar ivec2 grid
#pragma readonly float matrix, residual
#pragma readonly int places
#pragma buffer float estimate
#pragma shared float known[DIRECT_CELLS]

void run(PARAMS) {
    for (int column = local_id.x; column < grid.x; column += LANES) known[column] = residual[places[column]];
    sync_group();
    int row = global_id.x;
    if (row < grid.x) {
        float sum = 0.0f;
        for (int column = 0; column < grid.x; column++) sum += matrix[column * DIRECT_CELLS + row] * known[column];
        estimate[places[row]] = sum;
    }
}
