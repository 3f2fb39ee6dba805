// Computes one channel of one brick. A loop over the table of taps serves any rule; `growth/fused` adds
// straight-line code for some channels of one rule.
#include "store/job.h"
#include "growth/sums.h"
#include "growth/chance.h"

#define EACH_PART(statement) statement(0, x) statement(1, y) statement(2, z) statement(3, w)
#define START(n, word) precise vec4 sum##n = vec4(as_number(head.z)); vec4 largest##n = vec4(0.0f);
#define ADD_PLAIN(n, word) sum##n += weight * unpack(row.word);
#define ADD_GATED(n, word) if (row.word != 0u) { \
    vec4 terms = gated_terms(ARGS, tap, row.word, tested.word); \
    if (kind.z != 0) largest##n = max(largest##n, terms); else sum##n += terms; }
#define FINISH(n, word) sum##n += largest##n; result.word = pack(sum##n);

#define plain_row(read, side, y, z) load_row(ARGS, row_of(source_of(read, side, y, z).x, row_index(y, z)))

void run(PARAMS) {
    ivec2 job = take_job(ARGS);
    ivec3 place = place_of(ARGS, job.x);
    int head_row = is_job(job) ? stage * MAX_WRITTEN + job.y : -1;
    ivec4 head = ivec4(0), more = ivec4(0);
    if (is_job(job)) {
        head = rule[4 * head_row];
        more = rule[4 * head_row + 1];
    }
    look_around(ARGS, job, place, head.w, uint(more.x));

    EACH_PART(START)
    int first_tap = head.x;
    float weight;
    if (READS_PACKED == 0u) {
#include "growth/fused"
    }
    for (int tap = first_tap; tap < head.y; tap++) {
        ivec4 from = rule[4 * tap], window = rule[4 * tap + 1];
        if ((held[from.x] & uint(window.y)) == 0u) continue;
        ivec3 cell = ivec3(0, row_y, row_z) + from.yzw;
        uvec4 row = row_nearby(from.x, cell.x >> 4, cell.y, cell.z);
        if (cell.x != 0) row = straddle(row, row_nearby(from.x, (cell.x >> 4) + 1, cell.y, cell.z), cell.x & 15);
        if (either(row) == 0u) continue;
        ivec4 kind = rule[4 * tap + 3];
        if (kind.w != 0) {
            weight = as_number(window.x);
            EACH_PART(ADD_PLAIN)
            continue;
        }
        uvec4 tested = uvec4(0u);
        if (window.w - window.z < LUCK_LEVELS) {
#if STEERS
            if (more.y != 0) tested = slides_from(ARGS, from.x, place * BRICK, cell, row);
            else
#endif
                tested = luck_from(ARGS, place * BRICK + cell);
        }
        EACH_PART(ADD_GATED)
    }
    uvec4 result = uvec4(0u);
    if (is_job(job)) { EACH_PART(FINISH) }
    finish_job(ARGS, job, place, result);
}
