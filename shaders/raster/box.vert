// The three faces of a cell that are towards the eye, as a fan round its nearest corner.
#include "include/project.glsl"

in uvec4 box;  // x, y, z and type
flat out ivec4 cell_and_type;
flat out int face;

void main() {
    // Bit i of each word is 1 where vertex i is on the far side along that axis.
    ivec3 far = (ivec3(0x1C, 0xC6, 0x70) >> gl_VertexID) & 1;
    cell_and_type = ivec4(box);
    ivec3 near_side = ivec3(greaterThan(eye, vec3(box.xyz) + 0.5));
    int axis = gl_VertexID < 4 ? 2 : gl_VertexID < 6 ? 1 : 0;
    face = 2 * axis + near_side[axis];
    gl_Position = project(vec3(cell_and_type.xyz + (near_side ^ far)));
}
