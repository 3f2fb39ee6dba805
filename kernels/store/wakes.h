// Which layers a change wakes. voxca/compute/store/marks.py describes the table.
#pragma readonly uint wakes
#pragma scalar int sweep_count
// A bit for each layer that the types depend on.
#pragma scalar uint shown
#include "store/layers.h"

#define WAKES(of_sweep, layer, face, plane) \
    wakes[(((of_sweep) * layer_count + (layer)) * (FACES + 1) + (face)) * BRICK + (plane)]

// Along each axis, the face that lies in a direction, or FACES if there is none.
ivec3 faces_towards(int direction) {
    ivec3 sides = sides_of(direction), faces = ivec3(0, 2, 4) + sides / 2;
    return ivec3(sides.x == 1 ? FACES : faces.x, sides.y == 1 ? FACES : faces.y, sides.z == 1 ? FACES : faces.z);
}
