// Colours the cells in view. A texel is the mean of a square of them, `stride` wide.
#include "include/look.glsl"
#include "slice/layer.glsl"

uniform ivec2 corner;  // the first texel
uniform int stride;
uniform bool transparent;
uniform sampler2D light;
uniform vec2 light_span;  // in cells

float height_at(ivec2 place) {
    return float(fetch_heights(layer_cell(place)));
}

// Heights are whole numbers, so a step of one may be only a gentle slope, and would show as a stripe.
float rise(float from, float to) {
    return to - from - clamp(to - from, -1.0, 1.0);
}

// Brightness under a low sun at the top left, from where the eye expects a map to be lit.
float hill_shade(ivec2 place) {
    float here = height_at(place), shadow = 0.0;
    float slope = rise(height_at(place - ivec2(1, 0)), height_at(place + ivec2(1, 0)))
                + rise(height_at(place - ivec2(0, 1)), height_at(place + ivec2(0, 1)));
    for (int away = 1; away <= 8; away *= 2) {
        shadow += clamp(rise(here, height_at(place - away)) / float(away), 0.0, 0.6);
    }
    return (1.0 + 0.3 * slope / (abs(slope) + 3.0)) * (1.0 - 0.11 * shadow);
}

// Seen from the side, a body is lit along its top and dark along its underside.
float rim_shade(ivec2 place) {
    bool open_above = layer_type(place + ivec2(0, 1)) == 0u, open_below = layer_type(place - ivec2(0, 1)) == 0u;
    return 1.0 + 0.2 * (float(open_above) - float(open_below));
}

vec4 cell_colour(ivec2 place) {
    ivec3 cell = layer_cell(place);
    uint type = fetch_type(cell);
    if (type == 0u && transparent) return vec4(0.0);
    vec4 look = look_of(type, shade_at(cell), cell, 1.0);
    float brightness = 1.0;
#if HEIGHTS
    brightness = hill_shade(place);
#elif SIDE_ON
    if (type != 0u && finish_of(type).pattern != TEXTURE_PLAIN) brightness = rim_shade(place);
#endif
    vec3 colour = look.rgb * mix(brightness, 1.0, look.a);
#if GLOWS
    // Light brightens what it falls on, and hangs in the air as a haze, which is thick enough within a blaze
    // to join its cells into one flame. The root lets a few sparks show too.
    vec3 spilt = textureLod(light, (vec2(place) + 0.5) / light_span, 0.0).rgb;
    float strength = max(spilt.r, max(spilt.g, spilt.b));
    vec3 caught = type == 0u ? vec3(0.7 + 1.2 * strength) : 0.3 + 0.9 * colour;
    colour += (1.0 - colour) * min(spilt * inversesqrt(strength + 0.02) * caught, 1.0) * (1.0 - 0.7 * look.a);
#endif
    return vec4(min(colour, 1.0), 1.0);
}

vec4 shade_pixel(ivec2 texel, out float depth) {
    depth = 0.0;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES * SAMPLES; i++) sum += cell_colour(sampled(corner + texel, stride, SAMPLES, i));
    return sum / float(SAMPLES * SAMPLES);
}
