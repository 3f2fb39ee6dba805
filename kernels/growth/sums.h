// The arithmetic of a pass, four cells at a time.
#include "hash.h"
#pragma scalar uint seed
// The second and third passes of a separable rule read pages that the first has only just mapped.
#pragma scalar int later_pass

vec4 unpack(uint word) {
    return vec4(float(word & 255u), float(word >> 8 & 255u), float(word >> 16 & 255u), float(word >> 24));
}

uint pack(vec4 sums) {
    uvec4 cells = to_uvec4(clamp(sums, 0.0f, 255.0f));
    return cells.x | cells.y << 8 | cells.z << 16 | cells.w << 24;
}

uint luck_word(PARAMS, int word, int y, int z) {
    return hash_pair(hash_pair(seed, uint(z)), uint(y * LUCK_ROW + word));
}

vec4 by_chance(vec4 cells, vec4 luck, int low, int high) {
    return cells * (step(float(low), luck) - step(float(high), luck));
}

// Begins a pass that another kernel will finish. Until then, any channel may be non-zero.
void begin_pass(PARAMS, ivec2 job, ivec3 place, int slab, bool maps) {
    look_around(ARGS, place, slab, side ^ later_pass);
    if (later_pass == 0 && maps && thread < SPAN)
        ENTRY(job.x, side ^ 1, slab + thread) = uvec2(uint(job.y), uint(VARIED - 1));
}

#define present_channels (later_pass != 0 ? uint(VARIED - 1) : PRESENT)
