// The layer of cells that the slice view shows: a world with depth shows its middle one.
#include "include/volume.glsl"

// Past an edge, the nearest cell.
ivec3 layer_cell(ivec2 place) {
    return ivec3(clamp(place, ivec2(0), world_size.xy - 1), world_size.z / 2);
}

uint layer_type(ivec2 place) {
    return fetch_type(layer_cell(place));
}

// One of `samples` by `samples` cells, spread evenly over a texel that is `stride` cells wide.
ivec2 sampled(ivec2 texel, int stride, int samples, int index) {
    return texel * stride + (2 * ivec2(index % samples, index / samples) + 1) * stride / (2 * samples);
}
