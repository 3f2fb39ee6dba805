// Copies rows of words from one buffer to another, a thread a word.
#pragma group GROUP
#pragma readonly int source
#pragma buffer int target
// For each row: its number in the source, and in the target.
#pragma readonly ivec2 moves
#pragma scalar int width count

void run(PARAMS) {
    int index = group_index * GROUP + local_id.x;
    if (index >= count) return;
    ivec2 move = moves[index / width];
    target[move.y * width + index % width] = source[move.x * width + index % width];
}
