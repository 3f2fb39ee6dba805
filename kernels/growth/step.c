// Computes one channel of one brick. A loop over the table of taps serves any rule; `growth/fused` adds
// straight-line code for some channels of one rule.
#include "store/job.h"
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
#define ADD_LARGEST(n, word) sum##n += largest##n;

#define plain_row(read, side, y, z) load_row(ARGS, row_of(source_of(read, side, y, z).x, row_index(y, z)))

uvec4 compute_row(PARAMS, ivec4 job, ivec4 head, bool steers, int y, int z) {
    EACH_PART(START)
    int first_tap = head.x, head_row = sweep * MAX_WRITTEN + job.y;
    float weight;
    if (READS_PACKED == 0u) {
#include "growth/fused"
    }
    for (int tap = first_tap; tap < head.y; tap++) {
        ivec4 from = rule[4 * tap], window = rule[4 * tap + 1];
        if ((held[from.x] & uint(window.y)) == 0u) continue;
        ivec3 cell = ivec3(0, y, z) + from.yzw;
        uvec4 row = row_nearby(from.x, cell.x >> 4, cell.y, cell.z);
        if (cell.x != 0) row = straddle(row, row_nearby(from.x, (cell.x >> 4) + 1, cell.y, cell.z), cell.x & 15);
        if (either(row) == 0u) continue;
        ivec4 gate = rule[4 * tap + 2], kind = rule[4 * tap + 3];
        weight = as_number(window.x);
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
        EACH_PART(ADD_GATED)
    }
    if (COMPETING != 0) { EACH_PART(ADD_LARGEST) }
    return uvec4(pack(sum0), pack(sum1), pack(sum2), pack(sum3));
}

void run(PARAMS) {
    ivec4 job = take_job(ARGS);
    int head_row = sweep * MAX_WRITTEN + max(job.y, 0);
    ivec4 head = rule[4 * head_row], more = rule[4 * head_row + 1];
    look_around(ARGS, job, head.w, is_job(job) ? uint(more.x) : 0u);
    for (int index = local_id.x; index < PAGE_ROWS && is_job(job); index += THREADS) {
        int y = index % BRICK, z = index / BRICK;
        uvec4 old = read_row(ARGS, OLD_ENTRY, index);
        put_row(ARGS, job, y, z, old, compute_row(ARGS, job, head, more.y != 0, y, z));
    }
    finish_job(ARGS, job);
}
