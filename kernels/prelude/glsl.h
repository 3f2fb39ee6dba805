// Kernels are written in a subset of GLSL; this and opencl.h supply the rest. See docs/extending.md.

// In OpenCL C a kernel's arguments are not global, so helpers take PARAMS and callers pass ARGS.
#define PARAMS int unused_
#define ARGS 0

#define global_id ivec3(gl_GlobalInvocationID)
#define local_id ivec3(gl_LocalInvocationID)
#define group_id ivec3(gl_WorkGroupID)
#define group_index int(gl_WorkGroupID.x + gl_WorkGroupID.y * gl_NumWorkGroups.x)
#define sync_group() { memoryBarrierShared(); barrier(); }

// A function's output: declare OUT(uint, x), use REF(x), pass ADDRESS(y).
#define OUT(type, name) inout type name
#define REF(name) name
#define ADDRESS(name) name

#define to_vec4(v) vec4(v)
#define to_uvec4(v) uvec4(v)

#define load_voxel(volume, x, y, z) imageLoad(volume, volume##_at(x, y, z)).r
#define store_voxel(volume, x, y, z, value) imageStore(volume, volume##_at(x, y, z), uvec4(value))
// Four cells along x, from a multiple of 4, lowest byte first. Those past the end of the row are dropped.
#define store_voxels4(volume, x, y, z, word) { \
    uint word_ = word; \
    store_voxel(volume, x, y, z, word_ & 255u); \
    store_voxel(volume, (x) + 1, y, z, (word_ >> 8) & 255u); \
    store_voxel(volume, (x) + 2, y, z, (word_ >> 16) & 255u); \
    store_voxel(volume, (x) + 3, y, z, word_ >> 24); }

// The high word of a product.
uint mul_hi(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}

#include "prelude/common.h"

// A count too large for one axis is folded over two, which may leave a few groups spare.
uniform uint group_count;

void main() {
    if (uint(group_index) < group_count) run(ARGS);
}
