// Copies pages between a pool and a buffer of [page][channel][word], a group a page.
#pragma group 256
#pragma buffer uint new0 new1 new2 new3 staged
#pragma readonly int pages
#pragma scalar int channels inward
#include "growth/planes.h"

void run(PARAMS) {
    for (int i = local_id.x; i < channels * PLANE; i += 256) {
        int channel = i / PLANE;
        int at = page_start(pages[group_index], channels) + channel / 4 * PLANE + i % PLANE;
        int in_buffer = group_index * channels * PLANE + i;
        if (inward != 0) SET_NEW(channel, at, staged[in_buffer])
        else staged[in_buffer] = NEW(channel, at);
    }
}
