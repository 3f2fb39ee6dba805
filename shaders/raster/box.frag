#include "include/face.glsl"
#include "include/hit.glsl"

flat in ivec4 cell_and_type;
flat in int face;

void main() {
    // A buried face meets the surface along its edge, where it would win the depth test now and then.
    if (type_at(cell_and_type.xyz + face_normal(face)) != 0u) discard;
    emit_face(cell_and_type.xyz, face, uint(cell_and_type.w));
}
