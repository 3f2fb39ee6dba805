// Fetches the words of the listed cells.
#pragma group GROUP
#pragma readonly uint words, listed
#pragma buffer uint taken
#pragma scalar int count

void run(PARAMS) {
    int i = group_index * GROUP + local_id.x;
    if (i < count) taken[i] = words[listed[i]];
}
