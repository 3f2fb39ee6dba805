// A pass that reads its taps from a buffer, so that it serves any rule with no compile.
// The Z groups of a brick are multiplied by the channels, and each writes its own.
#include "growth/pages.h"
#include "growth/sums.h"
// Two vectors a row. First a row for each channel: (first tap, end of taps, bias).
// Then the taps: (read, dx, dy, dz), (low, high, weight).
#pragma readonly ivec4 taps
#pragma scalar int first_job

// Four bytes that start `shift` bits into the first of two words.
uint straddle(uint first, uint second, int shift) {
    return shift == 0 ? first : first >> shift | second << (32 - shift);
}

void run(PARAMS) {
    ivec2 job = jobs[first_job + group_id.x];
    ivec3 place = brick_place(ARGS, job.x);
    begin_pass(ARGS, job, place, group_id.z % SLABS, group_id.z < SLABS);
    uint present = present_channels;
    int written = global_id.z / BRICK;
    ivec3 here = ivec3(4 * local_id.x, local_id.y, global_id.z % BRICK);

    ivec4 head = taps[2 * written];
    precise vec4 sums = vec4(uintBitsToFloat(uint(head.z)));
    for (int row = head.x; row < head.y; row++) {
        ivec4 tap = taps[2 * row];
        if ((present >> tap.x & 1u) == 0u) continue;
        ivec3 at = here + tap.yzw;
        int word = at.x >> 2, shift = 8 * (at.x & 3), plane = tap.x / 4 * PLANE;
        int first = nearby(ARGS, word, at.y, at.z) + plane, second = nearby(ARGS, word + 1, at.y, at.z) + plane;
        uint bytes = straddle(OLD(tap.x, first), OLD(tap.x, second), shift);
        if (bytes == 0u) continue;
        ivec4 rest = taps[2 * row + 1];
        vec4 cells = unpack(bytes);
        if (rest.y - rest.x < LUCK_LEVELS) {
            at += place * BRICK;
            uint luck = straddle(luck_word(ARGS, at.x >> 2, at.y, at.z), luck_word(ARGS, (at.x >> 2) + 1, at.y, at.z), shift);
            cells = by_chance(cells, unpack(luck), rest.x, rest.y);
        }
        sums += uintBitsToFloat(uint(rest.z)) * cells;
    }
    uint result = pack(sums) & inside_bytes(ARGS, place * BRICK + here);
    int index = page_start(job.y, channels) + written / 4 * PLANE + word_index(local_id.x, here.y, here.z);
    SET_NEW(written, index, result);
}
