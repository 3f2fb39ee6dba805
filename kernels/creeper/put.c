// Sets some cells. The list holds `count` cells, and then their words.
#pragma group GROUP
#pragma buffer uint words
#pragma readonly uint listed
#pragma scalar int count

void run(PARAMS) {
    int i = group_index * GROUP + local_id.x;
    if (i < count) words[listed[i]] = listed[count + i];
}
