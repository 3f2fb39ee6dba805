// For each row, the fewest empty cells between either end and a cell that is not empty; or its width.
#pragma group GROUP
#pragma readonly uint cells
#pragma buffer int gaps
#pragma scalar int width, rows

void run(PARAMS) {
    int row = group_index * GROUP + local_id.x, words = (width + 3) >> 2, gap = width;
    if (row >= rows) return;
    for (int i = 0; i < words; i++) {
        uint word = cells[row * words + i];
        int left = 4 * i + lowest_bit(word) / 8, right = 4 * i + findMSB(word) / 8;
        if (word != 0u) gap = min(gap, min(left, width - 1 - right));
    }
    gaps[row] = gap;
}
