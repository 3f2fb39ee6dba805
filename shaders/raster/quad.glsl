// A box's faces, 0 to 5: -x, +x, -y, +y, -z, +z.

// Outside the picture, so that a triangle of three of these is dropped.
const vec4 NOT_DRAWN = vec4(2.0, 2.0, 2.0, 1.0);

// Vertex 0 to 5 of the two triangles on a face of the unit cube, anticlockwise from outside.
vec3 quad_corner(int face, int vertex) {
    vec3 corner = vec3(face & 1, (0x16 >> vertex) & 1, (0x34 >> vertex) & 1);
    if ((face & 1) == 0) corner.yz = corner.zy;
    return face < 2 ? corner : face < 4 ? corner.zxy : corner.yzx;
}

bool faces_eye(int face, vec3 point, vec3 eye) {
    vec3 offset = eye - point;
    float ahead = face < 2 ? offset.x : face < 4 ? offset.y : offset.z;
    return (face & 1) == 1 ? ahead > 0.0 : ahead < 0.0;
}
