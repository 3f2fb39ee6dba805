// Smooth noise in integers. Whoever includes it declares `seed`.
#include "hash.h"

ivec3 blend(ivec3 low, ivec3 high, int share) { return (low * (256 - share) + high * share) >> 8; }

ivec3 noise_along_x(uint row, int x, int share) {
    int low = int(hash_pair(row, uint(x))), high = int(hash_pair(row, uint(x + 1)));
    return blend(ivec3(low, low >> 8, low >> 16) & 255, ivec3(high, high >> 8, high >> 16) & 255, share);
}

ivec3 noise_across_xy(uint plane, ivec3 corner, ivec3 share) {
    ivec3 low = noise_along_x(hash_pair(plane, uint(corner.y)), corner.x, share.x);
    return blend(low, noise_along_x(hash_pair(plane, uint(corner.y + 1)), corner.x, share.x), share.y);
}

// Three components from -128 to 127.
ivec3 smooth_noise(PARAMS, ivec3 at, int frequency) {
    ivec3 fine = at * frequency + (1 << 27), corner = fine >> 12, share = fine >> 4 & 255;
    ivec3 low = noise_across_xy(hash_pair(seed, uint(corner.z)), corner, share);
    return blend(low, noise_across_xy(hash_pair(seed, uint(corner.z + 1)), corner, share), share.z) - 128;
}
