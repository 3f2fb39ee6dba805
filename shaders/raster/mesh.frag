#include "include/face.glsl"

// Each pixel has a threshold from 0 to 1, and is drawn if that is in this range. Two meshes that share the
// range between them cross-fade, and what they have in common stays solid.
uniform vec2 share;
in vec3 point;
flat in ivec4 first_and_type;
flat in ivec4 last_and_face;

void main() {
    float threshold = fract(dot(floor(gl_FragCoord.xy), vec2(0.7548777, 0.5698403)));
    if (threshold < share.x || threshold >= share.y) discard;
    ivec3 cell = clamp(ivec3(floor(point)), first_and_type.xyz, last_and_face.xyz);
    emit_face(cell, last_and_face.w, uint(first_and_type.w));
}
