// Moves and reacts disjoint 2x2 blocks, a thread a block. Each pair of rows has its own offset and, in 3D, axis.
#include "sandbox/motion.h"
#include "sandbox/reactions.h"
#pragma scalar int lift, erosion, open_reacts, turn
#pragma scalar uint cuts, dice

bool is_lively(int cell) { return cell < 0 && (cell & LIVELY) != 0; }

void run(PARAMS) {
    int half_width = (extent.x + 1) / 2;
    ivec3 job = place_in(ivec3(half_width, (extent.y - lift) / 2, extent.z), thread_index);
    int y = lift + 2 * job.y;
    int choice = int(hash_pair(cuts, uint(y)) & 3u) ^ turn;
    int offset = choice & 1;
    // A pair of layers shares out the blocks that span it. A layer with no partner takes blocks along x.
    int front = job.z - ((job.z ^ offset) & 1);
    bool deep = (choice & 2) != 0 && front >= 0 && front + 1 < extent.z;
    ivec3 at = deep ? ivec3(job.x + (job.z - front) * half_width, y, front) : ivec3(2 * job.x + offset, y, job.z);
    ivec3 beside = at + (deep ? ivec3(0, 0, 1) : ivec3(1, 0, 0)), rise = ivec3(0, 1, 0);
    if (job.z >= extent.z || beside.x >= extent.x) return;
    bool awake = is_awake(ARGS, at) || is_awake(ARGS, beside);
    if (!(awake || is_awake(ARGS, at + rise) || is_awake(ARGS, beside + rise))) return;

    int corner = index_of(ARGS, at), across = index_of(ARGS, beside) - corner, up = extent.x;
    ivec4 block = ivec4(cells[corner], cells[corner + across], cells[corner + up], cells[corner + up + across]);
    uint roll = hash_pair(dice, uint(corner));
    bool restless = move(ADDRESS(block), deep ? FLOW_Z : FLOW_X, erosion, int(roll));
    if (restless) {
        cells[corner] = block.x;
        cells[corner + across] = block.y;
        cells[corner + up] = block.z;
        cells[corner + up + across] = block.w;
    }
    if (open_reacts != 0 || is_lively(block.x) || is_lively(block.y) || is_lively(block.z) || is_lively(block.w))
        if (react(ARGS, corner, across, up, roll)) restless = true;
    if (restless) {
        stir(ARGS, at);
        stir(ARGS, beside);
        stir(ARGS, at + rise);
        stir(ARGS, beside + rise);
    }
}
