// Makes the subset of GLSL that kernels use into OpenCL C. glsl.h describes the macros.
// compute/opencl.py turns each constructor, such as int(x) or vec2(a, b), into a cast or a vector literal.
#pragma OPENCL FP_CONTRACT OFF
#define precise

typedef int2 ivec2;
typedef int3 ivec3;
typedef int4 ivec4;
typedef uint2 uvec2;
typedef uint3 uvec3;
typedef uint4 uvec4;
typedef float2 vec2;
typedef float3 vec3;
typedef float4 vec4;
#define to_vec4(v) convert_float4(v)
#define to_uvec4(v) convert_uint4(v)

#define floatBitsToUint(x) as_uint(x)
#define uintBitsToFloat(x) as_float(x)
#define bitCount(x) int(popcount(x))
#define bitfieldExtract(x, first, count) ((x) >> (first) & ((1u << (count)) - 1u))
#define findMSB(x) (31 - int(clz(x)))
#define atomicAdd(place, value) atomic_add(&(place), value)
#define atomicOr(place, value) atomic_or(&(place), value)
#define atomicMin(place, value) atomic_min(&(place), value)
#define atomicMax(place, value) atomic_max(&(place), value)
#define atomicExchange(place, value) atomic_xchg(&(place), value)

#define global_id ivec3(int(get_global_id(0)), int(get_global_id(1)), int(get_global_id(2)))
#define local_id ivec3(int(get_local_id(0)), int(get_local_id(1)), int(get_local_id(2)))
#define group_id ivec3(int(get_group_id(0)), int(get_group_id(1)), int(get_group_id(2)))
#define group_index int(get_group_id(0) + get_group_id(1) * get_num_groups(0))
#define sync_group() barrier(CLK_LOCAL_MEM_FENCE)

#define OUT(type, name) type* name
#define REF(name) (*name)
#define ADDRESS(name) (&name)

size_t voxel_offset(ivec3 size, int x, int y, int z) {
    return ((size_t)z * size.y + y) * ((size.x + BRICK - 1) / BRICK * BRICK) + x;
}
#define load_voxel(volume, x, y, z) uint(volume[voxel_offset(volume##_size, x, y, z)])
#define store_voxel(volume, x, y, z, value) volume[voxel_offset(volume##_size, x, y, z)] = (uchar)(value)
#define store_voxels4(volume, x, y, z, word) { \
    *(__global uint*)(volume + voxel_offset(volume##_size, x, y, z)) = (word); }

#include "prelude/common.h"

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE))) void entry(KERNEL_PARAMS) {
    SHARED_ARRAYS
    run(ARGS);
}
