// For a rasteriser's vertex shader.

// From the eye's offset to (x, y) in the picture, times the distance ahead, and that distance.
uniform mat3 inverse_lens;
uniform vec3 eye;
uniform float near;

// The value for gl_Position. There is no far plane.
vec4 project(vec3 point) {
    vec3 seen = inverse_lens * (point - eye);
    return vec4(seen.xy, seen.z - 2.0 * near, seen.z);
}
