// Where a channel of a page lies in a pool's four buffers.
#define PLANE (BRICK * BRICK * BRICK / 4)

int page_start(int page, int channel_count) {
    return page * ((channel_count + 3) / 4) * PLANE;
}

#define NEW(c, i) ((c) % 4 == 0 ? new0[i] : (c) % 4 == 1 ? new1[i] : (c) % 4 == 2 ? new2[i] : new3[i])
#define SET_NEW(c, i, word) { \
    if ((c) % 4 == 0) new0[i] = word; \
    else if ((c) % 4 == 1) new1[i] = word; \
    else if ((c) % 4 == 2) new2[i] = word; \
    else new3[i] = word; }
