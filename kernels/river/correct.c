// Applies the solved change in pressure. At a source or sink the pressure is the weight of its height.
#include "river/grid.h"
#pragma group LANES ROWS
#pragma readonly float change, head, gate_x, gate_z
#pragma readonly int cells
#pragma buffer float u, v, pressure
#pragma scalar float gravity

void run(PARAMS) {
    if (outside(global_id)) return;
    int i = index_of(global_id);
    u[i] += gate_x[i] * (change[i - 1] - change[i]);
    v[i] += gate_z[i] * (change[i - STRIDE] - change[i]);
    pressure[i] = is_flowing(cells[i]) ? pressure[i] + change[i] : gravity * head[i];
}
