// Six vertices for each of a chunk's quads. voxca/render/faces.py describes them.
#include "include/project.glsl"
#include "raster/quad.glsl"

uniform usampler2D quads;
uniform ivec3 origin;
uniform float overlap;  // in radians
out vec3 point;
flat out ivec4 first_and_type;
flat out ivec4 last_and_face;

ivec4 bytes_of(uint word) {
    return ivec4((uvec4(word) >> uvec4(0, 8, 16, 24)) & 255u);
}

void main() {
    int index = gl_VertexID / 6;
    uvec2 quad = texelFetch(quads, ivec2(index % ROW, index / ROW), 0).xy;
    ivec4 extent = bytes_of(quad.y);
    first_and_type = bytes_of(quad.x) + ivec4(origin, 0);
    last_and_face = extent + ivec4(first_and_type.xyz - 1, 0);
    vec3 corner = quad_corner(extent.w, gl_VertexID % 6);
    point = vec3(first_and_type.xyz) + vec3(extent.xyz) * corner;
#if GREEDY
    // An edge longer than a cell may have T-junctions, where rounding leaves pinholes unless it overlaps.
    vec3 in_plane = vec3(notEqual(ivec3(extent.w >> 1), ivec3(0, 1, 2)));
    vec3 long_edges = in_plane * vec3(greaterThan(extent.yzx * extent.zxy, ivec3(1)));
    point += (corner - 0.5) * long_edges * overlap * distance(point, eye);
#endif
    gl_Position = project(point);
}
