// The first image of the bloom: what is brighter than white, in squares of `stride` pixels.
#include "post/mean.glsl"

uniform int stride;
uniform float exposure;

vec4 shade_pixel(ivec2 texel, out float depth) {
    depth = 0.0;
    vec3 total = vec3(0.0);
    for (int i = 0; i < stride * stride; i++) {
        ivec2 pixel = min(stride * texel + ivec2(i % stride, i / stride), textureSize(latest, 0) - 1);
        vec3 light = exposure * mean_at(pixel).rgb;
        float peak = max(light.r, max(light.g, light.b));
        total += light * smoothstep(0.9, 2.5, peak) * min(12.0 / max(peak, 1e-6), 1.0);
    }
    return vec4(total / float(stride * stride), 1.0);
}
