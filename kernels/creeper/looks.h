// A cell's place in the palette is its ground's look plus its wetness.
#pragma readonly int levels
#pragma scalar int terrace

int ground_look(PARAMS, int height) {
    return 1 + min(max(height - 1, 0) / terrace, BANDS - 1);
}

int wetness_of(PARAMS, int fluid) {
    return BANDS * levels[min(fluid / FILM, DEEPEST)];
}
