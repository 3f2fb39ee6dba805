// Puts a brick's new pages in place, and marks the layers that read what changed. A group takes a brick.
#pragma group MAX_WRITTEN
#pragma buffer int table stale
#pragma buffer ivec2 entries
#pragma readonly ivec4 awake
// For each sweep and changed layer: the layers that it wakes past each face, and within the brick.
#pragma shared uint woken[SWEEPS * MAX_WRITTEN * (FACES + 1)]
#pragma shared uint agreed[2]
#include "store/layers.h"
#include "store/lists.h"
#include "store/rows.h"
#include "store/wakes.h"

#define CHANGED agreed[0]
#define SLOT agreed[1]
#define WOKEN(of_sweep, layer, face) woken[((of_sweep) * MAX_WRITTEN + (layer)) * (FACES + 1) + (face)]

void find_woken(PARAMS, int layer, ivec4 result) {
    for (int each = 0; each < sweep_count; each++) {
        for (int face = 0; face <= FACES; face++) {
            uint planes = uint(face < 2 ? result.y : face < 4 ? result.y >> 16 : result.z) & 0xFFFFu;
            int nearest = face == FACES ? 0 : face % 2 == 0 ? lowest_bit(planes) : findMSB(planes);
            WOKEN(each, layer, face) = WAKES(each, first_layer + layer, face, nearest);
        }
    }
}

void wake_neighbour(PARAMS, int brick, int direction) {
    int neighbour = neighbour_of(ARGS, brick_place(brick_counts, brick), direction);
    ivec3 faces = faces_towards(direction);
    bool woke = status[WOKE] != 0;
    for (int each = 0; each < sweep_count && neighbour >= 0; each++) {
        uint mark = 0u, flag = FLAG(each, neighbour / REGION);
        for (uint left = CHANGED; left != 0u; left &= left - 1u) {
            int layer = lowest_bit(left);
            mark |= WOKEN(each, layer, faces.x) & WOKEN(each, layer, faces.y) & WOKEN(each, layer, faces.z);
        }
        if (mark == 0u) continue;
        atomicOr(MARK(each, neighbour), mark);
        if (flag == 0u) FLAG(each, neighbour / REGION) = 1u;
        if (!woke) status[WOKE] = 1;
    }
}

// A layer that changed and is not uniform keeps its old page as a spare. Any other gives back what it does not
// use, but for a packed page: other layers may share that, so only tidying frees it.
ivec2 next_entry(PARAMS, ivec2 old, ivec4 result) {
    bool owned = owns_page(old);
    if (result.z != 0 && result.x >= CONSTANT_PAGES) return ivec2(result.x, owned ? -old.x : 0);
    if (old.y < 0) give_page(status, -old.y);
    if (result.z != 0 && owned) give_page(status, old.x);
    return ivec2(result.z != 0 ? result.x : old.x, 0);
}

void run(PARAMS) {
    int thread = local_id.x;
    // All that can be is loaded at once: a small world's time goes in waiting for one load after another.
    ivec4 listed = awake[group_index];
    int count = status[LAST_AWAKE];
    bool halted = (status[HALTED] | status[NO_ROOM]) != 0, dropped = status[NO_PAGES] != 0;
    if (group_index == 0 && thread == 0 && !halted && !dropped) {
        status[JOBS] = 0;
        status[AWAKE] = 0;
        status[DONE] += 1;
    }
    bool idle = halted || group_index >= count;
    if (idle) listed = ivec4(0);
    int brick = listed.x;
    if (dropped && !idle) {
        MARK(sweep, brick) = uint(listed.y);
        FLAG(sweep, brick / REGION) = 1u;
    }
    uint mark = dropped ? 0u : uint(listed.y);

    int old_slot = table[brick];
    bool computed = (mark >> thread & 1u) != 0u;
    ivec4 result = computed ? jobs[listed.z + bitCount(mark & ((1u << thread) - 1u))] : ivec4(0);
    ivec2 old = ENTRY(old_slot, first_layer + (computed ? thread : 0));
    bool was_stale = SLOT_HEADER(old_slot).y != 0;
    if (thread == 0) CHANGED = 0u;
    sync_group();
    if (result.z != 0) {
        atomicOr(CHANGED, 1u << thread);
        find_woken(ARGS, thread, result);
    }
    sync_group();
    if (thread == 0 && CHANGED != 0u) {
        int slot = old_slot != BACKGROUND_SLOT ? old_slot : atomicAdd(status[SLOTS], 1);
        bool is_stale = was_stale || (CHANGED & shown) != 0u;
        if (is_stale && !was_stale) stale[atomicAdd(status[STALE], 1)] = slot;
        SLOT_HEADER(slot) = ivec2(brick, is_stale ? 1 : 0);
        table[brick] = slot;
        SLOT = uint(slot);
    }
    sync_group();

    int slot = CHANGED != 0u ? int(SLOT) : old_slot;
    for (int layer = thread; layer < layer_count && slot != old_slot; layer += MAX_WRITTEN) {
        int bit = layer - first_layer;
        if (bit < 0 || bit >= MAX_WRITTEN || (CHANGED >> bit & 1u) == 0u) ENTRY(slot, layer) = ENTRY(old_slot, layer);
    }
    if (computed && (result.z != 0 || old.y < 0)) ENTRY(slot, first_layer + thread) = next_entry(ARGS, old, result);
    if (thread < DIRECTIONS && CHANGED != 0u) wake_neighbour(ARGS, brick, thread);
}
