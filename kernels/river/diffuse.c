// One pass of viscosity, with its share of the push from the last step's pressure.
#include "river/grid.h"
#pragma group LANES ROWS
#pragma readonly float u, v, pressure, gate_x, gate_z, grip_x, grip_z, sliders
#pragma buffer float new_u, new_v
#pragma scalar float viscosity, share, slider_speed

#define friction(speed, grip) ((speed[i - 1] + speed[i + 1]) + (speed[i - STRIDE] + speed[i + STRIDE]) - grip[i] * speed[i])

void run(PARAMS) {
    if (outside(global_id)) return;
    int i = index_of(global_id);
    float pull_x = friction(u, grip_x) + 2.0f * slider_speed * sliders[i], pull_z = friction(v, grip_z);
    new_u[i] = gate_x[i] * flushed(u[i] + viscosity * pull_x + share * (pressure[i - 1] - pressure[i]));
    new_v[i] = gate_z[i] * flushed(v[i] + viscosity * pull_z + share * (pressure[i - STRIDE] - pressure[i]));
}
