// Resizes an image through a tent filter, and blends it into another of the new size.

uniform sampler2D image, base;
uniform float share;
uniform vec2 size;

vec4 shade_pixel(ivec2 texel, out float depth) {
    depth = 0.0;
    vec2 place = (vec2(texel) + 0.5) / size, step = 1.0 / min(size, vec2(textureSize(image, 0)));
    vec4 total = vec4(0.0);
    for (int i = 0; i < 4; i++) total += 0.25 * textureLod(image, place + (vec2(i & 1, i >> 1) - 0.5) * 1.3 * step, 0.0);
    return mix(textureLod(base, place, 0.0), total, share);
}
