// Copies rows of words from one buffer to another, a thread a word.
#pragma group GROUP
#pragma readonly int source
#pragma buffer int target
// The rows' numbers in the source start at lists[starts.x], and in the target at lists[starts.y].
// With a start of -1 there is no list, and the rows come in order.
#pragma readonly int lists
#pragma scalar ivec2 starts
#pragma scalar int width count

void run(PARAMS) {
    int index = group_index * GROUP + local_id.x, row = index / width;
    if (index >= count) return;
    int from_row = starts.x < 0 ? row : lists[starts.x + row], to_row = starts.y < 0 ? row : lists[starts.y + row];
    target[to_row * width + index % width] = source[from_row * width + index % width];
}
