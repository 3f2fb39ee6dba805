// Finds bricks, and the entries of their slots. A kernel that uses these declares `ivec2 entries`.
#pragma scalar ivec3 size
#pragma scalar int layer_count
#include "store/places.h"

#define SLOT_HEADER(slot) entries[(slot) * (FIRST_LAYER + layer_count)]
#define ENTRY(slot, layer) entries[(slot) * (FIRST_LAYER + layer_count) + FIRST_LAYER + (layer)]
// Whether the page of an entry is its layer's alone.
#define owns_page(entry) ((entry).x >= CONSTANT_PAGES && (entry).y <= 0)

// The brick in one of the directions, or -1.
int neighbour_of(PARAMS, ivec3 place, int direction) {
    ivec3 at = place + sides_of(direction) - 1;
    ivec3 counts = brick_counts;
    if (min(at.x, min(at.y, at.z)) < 0 || at.x >= counts.x || at.y >= counts.y || at.z >= counts.z) return -1;
    return (at.z * counts.y + at.y) * counts.x + at.x;
}
