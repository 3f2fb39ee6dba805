// Computes a row of one channel. A loop over the table of taps serves any rule; `growth/fused` adds
// straight-line code for some channels of one rule.
// A bit for each of a job's first taps, which is set if the tap reads a page that is not all zeros.
#pragma shared uint live_taps[THREADS / 32]
#include "store/row_job.h"
#include "growth/sums.h"
#include "growth/chance.h"

// A row is summed in four parts, one for each of its words.
#define EACH_PART(statement) statement(0, x) statement(1, y) statement(2, z) statement(3, w)
#define START(n, word) precise vec4 sum##n = vec4(as_number(head.z)); vec4 largest##n = vec4(0.0f);
#define ADD_PLAIN(n, word) sum##n += weight * unpack(row.word);
#define ADD_GATED(n, word) if (row.word != 0u) { \
    vec4 cells = unpack(row.word); \
    precise vec4 terms = weight * cells + as_number(gate.x) * min(cells, 1.0f); \
    if (COMPETING != 0 && kind.z != 0) largest##n = max(largest##n, terms); else sum##n += terms; }
// With nothing added, a cell of 0 cannot win, and needs no test.
#define ADD_FADING(n, word) if (row.word != 0u) { \
    precise vec4 terms = weight * unpack(row.word) + as_number(gate.x); \
    largest##n = max(largest##n, terms); }
#define ADD_LARGEST(n, word) sum##n += largest##n;

#define plain_row(read, side, y, z) load_row(ARGS, row_of(source_of(read, side, y, z).x, row_index(y, z)))
#define is_live(read, towards) ((held[read] & uint(towards)) != 0u)

// `live_taps` has been filled in for as many taps as are `listed`.
uvec4 compute_row(PARAMS, ivec4 job, ivec4 head, int listed, bool steers, int y, int z) {
    EACH_PART(START)
    int first_tap = head.x, head_row = sweep * MAX_WRITTEN + job.y;
    if (READS_PACKED == 0u) {
#include "growth/fused"
    }
    for (int tap = first_tap; tap < head.y; tap++) {
        int number = tap - head.x;
        if (number < listed) {
            uint live = live_taps[number >> 5] >> (number & 31);
            tap += live == 0u ? 31 - (number & 31) : lowest_bit(live);
            if (live == 0u) continue;
        } else if (!is_live(rule[4 * tap].x, rule[4 * tap + 1].y)) continue;
        ivec4 from = rule[4 * tap], window = rule[4 * tap + 1], gate = rule[4 * tap + 2], kind = rule[4 * tap + 3];
        ivec3 cell = ivec3(0, y, z) + from.yzw;
        uvec4 row = row_nearby(from.x, cell.x >> 4, cell.y, cell.z);
        if (cell.x != 0) row = straddle(row, row_nearby(from.x, (cell.x >> 4) + 1, cell.y, cell.z), cell.x & 15);
        if (either(row) == 0u) continue;
        float weight = as_number(window.x);
        if (kind.w != 0) {
            EACH_PART(ADD_PLAIN)
            continue;
        }
        row = gated(row, gate, kind);
        if (window.w - window.z < LUCK_LEVELS && either(row) != 0u) {
            uvec4 tested;
            if (COMPETING != 0 && steers) tested = slides_from(ARGS, from.x, place_in(job) * BRICK, cell, row);
            else tested = luck_from(ARGS, place_in(job) * BRICK + cell);
            row &= between(tested, window.z, window.w - 1);
        }
        if (COMPETING != 0 && kind.z != 0 && as_number(gate.x) <= 0.0f) {
            EACH_PART(ADD_FADING)
        } else {
            EACH_PART(ADD_GATED)
        }
    }
    if (COMPETING != 0) { EACH_PART(ADD_LARGEST) }
    return uvec4(pack(sum0), pack(sum1), pack(sum2), pack(sum3));
}
