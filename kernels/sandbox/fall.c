// Lets the cells of each column fall, from the bottom up, and notes which of them are pooled.
//
// A thread holds the last STAGED cells, and those are all that the next depends on. So where threads share a column,
// each guesses them from a short run-up, and rehearses its part without storing it. Whoever did not start with what
// the thread below ended with takes that, and rehearses again. When all agree, they go through it once more for good.
#define AXIS 1
#define STAGED WINDOW
#define SPACING GROUP
#define RUN_UP 16
#pragma shared int staged[3 * WINDOW * GROUP]
#pragma buffer int pooled
#pragma shared int shocks[PARTS > 1 ? GROUP : 1]
#pragma shared int last_mistake[1]
#include "sandbox/staged.h"
#include "sandbox/fall.h"

// Where the cell at `y` is stored, given that for the one below.
int stored_above(PARAMS, ivec4 line, int y, int below) {
    int at = below + BRICK;
    if ((y & 15) == 0) at = STORED_AT(y);
    return at;
}

void run(PARAMS) {
    ivec4 column = own_column(ARGS), line = line_through(ARGS, ivec3(column.x, 0, column.y));
    int low = column.z, high = column.w, rounding = rounding_of(ARGS, line);
    int first = start_of(part_index, low, high), end = start_of(part_index + 1, low, high);
    int from = max(first - RUN_UP, low), shock = 0, kept_shock = 0, stirred = 0;
    bool due = first < end, storing = PARTS == 1;

    // At the foot of a column, this makes up what is really there.
    int footing = due ? words[STORED_AT(from)] & FOOTING : 0;
    int ground = from == 0 ? SOLID : footing != 0 ? POWDER | footing : 0;
    for (int j = 0; j < STAGED; j++) stage(ARGS, j, ivec3(ground, 0, 0));
    if (local_id.x == 0) last_mistake[0] = 0;

    ivec3 kept[STAGED];  // the cells from `first`: as the part starts with them, and in the end as it leaves them
    for (int j = 0; j < STAGED; j++) kept[j] = ivec3(0, 0, 0);
    for (int attempt = 0; attempt < PARTS + 3; attempt++) {
        int to = !due ? from : attempt == 0 && !storing ? first + STAGED : end + STAGED, bits = 0;
        int next_at = from < to ? STORED_AT(min(from, high - 1)) : 0, at = 0;
        ivec3 next = stored_cell(ARGS, next_at);
        for (int y = from; y < to; y++) {
            int done = y - STAGED;
            ivec3 cell = y < high ? next : ivec3(SOLID, 0, 0), old = staged_cell(ARGS, AT(done));
            if (y + 1 < high) next_at = stored_above(ARGS, line, y + 1, next_at);
            next = stored_cell(ARGS, next_at);
            if (storing && done >= first) {
                at = stored_above(ARGS, line, done, at);
                if (PARTS > 1 && done < first + STAGED) kept[done - first] = old;  // the thread below reads these
                else if (old.x < 0) store_cell(ARGS, at, old);
                bits |= is_pooled(old.x) ? 1 << (done & 15) : 0;
                stirred |= old.x;
                if ((done & 15) == 15 || done == high - 1) {
                    int home = at >> HOME_SHIFT;
                    pooled[home * (BRICK * SLICES) + (line.z & 15) * BRICK + (line.x & 15)] = bits;
                    if ((bits | (RECORD_OF(home, BUSY) & HOLDS_LOAD)) != 0) RECORD_OF(home, WET) = clock;
                    if (stirred < 0) stir(ARGS, at);
                    bits = stirred = 0;
                }
            }
            stage(ARGS, y, cell);
            shock = drop(ARGS, line, y, cell.x, shock, rounding);
        }
        if (storing) break;
#if PARTS > 1
        from = first + STAGED;
        shocks[local_id.x] = shock;
        sync_group();
        int source = attempt == 0 || part_index == 0 ? 0 : ABREAST;
        bool takes = attempt == 0 || source != 0, wrong = takes && kept_shock != shocks[local_id.x - source];
        if (takes) kept_shock = shocks[local_id.x - source];
        for (int j = 0; j < STAGED && takes; j++) {
            ivec3 cell = staged_cell(ARGS, AT(j) - source);
            wrong = wrong || cell.x != kept[j].x || cell.y != kept[j].y || cell.z != kept[j].z;
            kept[j] = cell;
        }
        wrong = (wrong || attempt == 0) && first < end;
        if (wrong) last_mistake[0] = attempt + 1;
        sync_group();
        storing = last_mistake[0] != attempt + 1;
        due = wrong || (storing && first < end);
        if (due) {
            for (int j = 0; j < STAGED; j++) stage(ARGS, j, kept[j]);
            shock = kept_shock;
        }
#endif
    }
#if PARTS > 1
    sync_group();
    for (int j = 0; j < min(STAGED, end - first); j++)
        if (kept[j].x < 0) store_cell(ARGS, STORED_AT(first + j), kept[j]);
#endif
}
