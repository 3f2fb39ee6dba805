// A merged light is a texel: its radiance times its area, and in alpha its middle, a byte for each axis.

float weight_of(vec4 light) {
    return light.r + light.g + light.b;
}

// `moment` is the sum of places, from 0 to 1, times their weights, and of the weights.
vec4 packed_light(vec3 power, vec4 moment) {
    vec3 middle = min(floor(256.0 * moment.xyz / max(moment.w, 1e-9) + 0.5), 255.0);
    return vec4(power, dot(middle, vec3(1.0, 256.0, 65536.0)));
}

// From 0 to 1 across its brick or region.
vec3 middle_of(vec4 light) {
    return vec3((ivec3(light.a) >> ivec3(0, 8, 16)) & 255) / 256.0;
}
