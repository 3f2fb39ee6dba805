// Finds bricks, and the entries of their slots. A kernel that uses these declares `ivec2 entries`.
#pragma scalar ivec3 size
#pragma scalar int layer_count

#define SLOT_HEADER(slot) entries[(slot) * (FIRST_LAYER + layer_count)]
#define ENTRY(slot, layer) entries[(slot) * (FIRST_LAYER + layer_count) + FIRST_LAYER + (layer)]
#define brick_counts ((size + (BRICK - 1)) / BRICK)

ivec3 place_of(PARAMS, int brick) {
    ivec3 counts = brick_counts;
    int row = brick / counts.x;
    return ivec3(brick - row * counts.x, row % counts.y, row / counts.y);
}

// The brick in one of the directions, or -1.
int neighbour_of(PARAMS, ivec3 place, int direction) {
    ivec3 at = place + ivec3(direction % 3, direction / 3 % 3, direction / 9) - 1;
    ivec3 counts = brick_counts;
    if (min(at.x, min(at.y, at.z)) < 0 || at.x >= counts.x || at.y >= counts.y || at.z >= counts.z) return -1;
    return (at.z * counts.y + at.y) * counts.x + at.x;
}
