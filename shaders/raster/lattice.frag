#include "include/camera.glsl"
#include "include/face.glsl"
#include "include/hit.glsl"

flat in int face;
flat in int layer;

void main() {
    // From the pixel's own ray: interpolated points would disagree between axes, and leave cracks at edges.
    vec3 direction = ray_through(ivec2(gl_FragCoord.xy));
    ivec3 normal = face_normal(face), axis = abs(normal);
    float distance = (float(layer + (face & 1)) - dot(eye, vec3(axis))) / dot(direction, vec3(axis));
    ivec3 cell = ivec3(floor(eye + distance * direction)) * (1 - axis) + layer * axis;
    emit_face(cell, face, type_at(cell + normal) == 0u ? type_at(cell) : 0u);
}
