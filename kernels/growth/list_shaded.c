// Lists the bricks whose tones may have changed since a version of the types: those that have changed, and those
// that are not empty and lie beside or below one. A thread takes a brick. The list starts with its length, which
// counts on past its room.
#pragma group PAGE_ROWS
#pragma readonly int type_table type_stamps
#pragma buffer int wanted
#pragma scalar int since room
#pragma scalar ivec3 counts
#include "store/places.h"

void run(PARAMS) {
    int brick = group_index * PAGE_ROWS + local_id.x;
    if (brick >= counts.x * counts.y * counts.z) return;
    ivec3 place = brick_place(counts, brick);
    int latest = type_stamps[brick], ways = type_table[brick] != 0 ? 18 : 0;
    for (int way = 0; way < ways; way++) {
        int x = clamp(place.x + way % 3 - 1, 0, counts.x - 1), z = clamp(place.z + way / 3 % 3 - 1, 0, counts.z - 1);
        latest = max(latest, type_stamps[(z * counts.y + min(place.y + way / 9, counts.y - 1)) * counts.x + x]);
    }
    if (latest <= since) return;
    int row = 1 + atomicAdd(wanted[0], 1);
    if (row <= room) wanted[row] = brick;
}
