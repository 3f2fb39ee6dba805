// Spreads light along one axis, with a bright core and a long tail.

uniform sampler2D image;
uniform ivec2 along;

const int REACH = 10;

vec4 shade_pixel(ivec2 texel, out float depth) {
    depth = 0.0;
    vec4 sum = vec4(0.0);
    for (int i = -REACH; i <= REACH; i++) {
        float weight = exp(-float(i * i) / 3.0) + 0.6 * exp(-float(i * i) / 28.0);
        ivec2 place = clamp(texel + i * along, ivec2(0), textureSize(image, 0) - 1);
        sum += weight * vec4(texelFetch(image, place, 0).rgb, 1.0);
    }
    return sum / sum.a;
}
