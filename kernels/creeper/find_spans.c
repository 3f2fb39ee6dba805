// The heights between which each column's fluid stands, as the relief takes them.
#pragma group GROUP
#pragma readonly uint words
#pragma buffer uint spans
#pragma scalar int width, height

void run(PARAMS) {
    if (global_id.x >= width) return;
    int cell = global_id.y * width + global_id.x, terrain = int(words[cell] >> TERRAIN_SHIFT);
    int top = terrain + ((int(words[cell]) & FLUID_MASK) + FULL - FILM) / FULL;
    spans[cell] = uint(min(terrain, height)) | uint(min(top, height)) << END_SHIFT;
}
