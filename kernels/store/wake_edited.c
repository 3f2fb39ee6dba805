// For each job of an edit that changed a cell: marks its layer and those that read it, and makes its slot stale
// if the layer is shown. A group takes a job, and a thread a direction.
#pragma group 32
// Here `entries` is single numbers, since the stale flag is exchanged alone.
#pragma buffer int stale entries
#pragma readonly int table edits
#pragma readonly uint wakes
#pragma scalar int sweep_count
#pragma scalar uint shown
#include "store/layers.h"
#include "store/marks.h"

#define EDIT(column) edits[group_index * JOB_COLUMNS + (column)]

// The layers of a sweep that read any plane of a layer: in the brick before, in its own, or in the next.
uint readers(PARAMS, int of_sweep, int axis, int way) {
    int face = way == 1 ? FACES : 2 * axis + way / 2;
    return wakes[((of_sweep * layer_count + EDIT(JOB_LAYER)) * (FACES + 1) + face) * BRICK + (way == 2 ? BRICK - 1 : 0)];
}

void run(PARAMS) {
    int direction = local_id.x, brick = EDIT(JOB_BRICK), slot = table[brick];
    if (direction >= DIRECTIONS || EDIT(JOB_CHANGED) == 0) return;
    uint own = direction == HERE ? 1u << EDIT(JOB_LAYER) : 0u;
    if ((own & shown) != 0u && atomicExchange(entries[2 * slot * (FIRST_LAYER + layer_count) + 1], 1) == 0)
        stale[atomicAdd(status[STALE], 1)] = slot;
    int neighbour = neighbour_of(ARGS, place_of(ARGS, brick), direction);
    for (int each = 0; each < sweep_count && neighbour >= 0; each++) {
        uint mark = readers(ARGS, each, 0, direction % 3) & readers(ARGS, each, 1, direction / 3 % 3)
                  & readers(ARGS, each, 2, direction / 9);
        if (each == sweep_count - 1) mark |= own;
        if (mark == 0u) continue;
        atomicOr(MARK(each, neighbour), mark);
        FLAG(each, neighbour / REGION) = 1u;
    }
}
