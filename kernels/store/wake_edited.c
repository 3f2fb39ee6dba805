// For each job of an edit that changed a cell: marks its layer and those that read it, and makes its slot stale
// if the layer is shown. A group takes a job, and a thread a direction.
#pragma group 32
// Here `entries` is single numbers, since the stale flag is exchanged alone.
#pragma buffer int stale entries
#pragma readonly int table edits
#include "store/marks.h"
#include "store/wakes.h"

#define EDIT(column) edits[group_index * JOB_COLUMNS + (column)]

// The layers of a sweep that read any plane of the edited layer from past a face.
#define READERS(of_sweep, face) WAKES(of_sweep, EDIT(JOB_LAYER), face, (face) % 2 * (BRICK - 1))

void run(PARAMS) {
    int direction = local_id.x, brick = EDIT(JOB_BRICK), slot = table[brick];
    if (direction >= DIRECTIONS || EDIT(JOB_CHANGED) == 0) return;
    uint own = direction == HERE ? 1u << EDIT(JOB_LAYER) : 0u;
    if ((own & shown) != 0u && atomicExchange(entries[2 * slot * (FIRST_LAYER + layer_count) + 1], 1) == 0)
        stale[atomicAdd(status[STALE], 1)] = slot;
    int neighbour = neighbour_of(ARGS, brick_place(brick_counts, brick), direction);
    ivec3 faces = faces_towards(direction);
    for (int each = 0; each < sweep_count && neighbour >= 0; each++) {
        uint mark = READERS(each, faces.x) & READERS(each, faces.y) & READERS(each, faces.z);
        if (each == sweep_count - 1) mark |= own;
        if (mark == 0u) continue;
        atomicOr(MARK(each, neighbour), mark);
        FLAG(each, neighbour / REGION) = 1u;
    }
}
