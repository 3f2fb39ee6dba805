// The light that a block of cells gives off.
#include "include/look.glsl"
#include "slice/layer.glsl"

uniform int stride;

vec4 shade_pixel(ivec2 texel, out float depth) {
    depth = 0.0;
    int samples = min(stride, 6);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < samples * samples; i++) {
        ivec3 cell = layer_cell(sampled(texel, stride, samples, i));
        uint type = fetch_type(cell);
        float spill = smoothstep(LEAST_GLOW, 1.0, finish_of(type).glow);
        vec3 colour = colour_of(type, shade_at(cell));
        sum += spill * colour * colour;
    }
    return vec4(sum / float(samples * samples), 1.0);
}
