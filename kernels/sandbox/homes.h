// Finds the cells of open bricks. voxca/automata/sandbox/storage.py describes homes and their records.
#pragma group GROUP
#pragma buffer int words, homes, records
#pragma scalar int clock, capacity
#pragma scalar ivec3 size

#define thread_index (group_index * GROUP + local_id.x)
#define HOME_SHIFT (SLICES > 1 ? 14 : 10)
#define RECORD_OF(home, part) records[(home) * RECORD + (part)]

ivec3 corner_of(int index) { return ivec3(index & 1, (index >> 1) & 1, index >> 2); }

bool in_world(PARAMS, ivec3 place) {
    return min(place.x, min(place.y, place.z)) >= 0 && place.x < size.x && place.y < size.y && place.z < size.z;
}

int brick_at(PARAMS, ivec3 place) {
    int layer = SLICES > 1 ? place.z >> 4 : 0;
    return (layer * ((size.y + 15) >> 4) + (place.y >> 4)) * ((size.x + 15) >> 4) + (place.x >> 4);
}

// 0 if the brick is closed. A flat world's homes are in the order of its bricks, which saves a load.
int home_at(PARAMS, ivec3 place) {
    int brick = brick_at(ARGS, place);
    return SLICES > 1 ? homes[brick] >> HOME_AT : brick + 1;
}

int cell_at(PARAMS, ivec3 place) {
    int within = (place.z & 15) * (WORDS * SLICE) + (place.y & 15) * BRICK + (place.x & 15);
    return (home_at(ARGS, place) << HOME_SHIFT) + within;
}

ivec3 origin_of(PARAMS, int home) {
    ivec3 counts = (size + (BRICK - 1)) / BRICK;
    int brick = RECORD_OF(home, BRICK_HELD);
    return ivec3(brick % counts.x, brick / counts.x % counts.y, brick / counts.x / counts.y) * BRICK;
}

bool is_wanted(PARAMS, int home) { return RECORD_OF(home, WANTED) == clock; }

// Another thread may stir the brick while this reads it. Either answer is right: cells at rest do not change.
bool is_restless(PARAMS, int home) { return RECORD_OF(home, STIRRED) >= clock - PERIOD; }

// Whether a wanted brick may hold what some bits of BUSY stand for. survey.c sets them; a change voids them.
bool may_hold(PARAMS, int home, int notes) {
    return ((RECORD_OF(home, BUSY) & notes) | (RECORD_OF(home, STIRRED) == clock ? 1 : 0)) != 0;
}

void stir(PARAMS, int at) { RECORD_OF(at >> HOME_SHIFT, STIRRED) = clock; }
