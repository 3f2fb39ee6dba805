// The sun or the moon, the sky, the haze and the ground. Colours are linear. voxca/render/passes/sky.py sets them.
#include "include/colour.glsl"
#include "include/hit.glsl"
#include "include/noise.glsl"

uniform vec3 sun;         // towards this sample's point of the sun's disc, or at night the moon's
uniform vec3 sun_middle;
uniform vec3 sunlight;    // the brightness of a white surface that faces it
uniform vec3 zenith, horizon, sunward_horizon;
uniform vec2 sunward;     // level, and towards the true sun even at night
uniform float fill_gain;  // the light that the sky gives over its own brightness
uniform float night;      // from 0 to 1
uniform float glow_brightness;  // undoes the exposure, so that a glowing look keeps its colour
uniform bool outdoors, has_ground;
uniform vec3 ground_albedo;
uniform vec2 haze;        // the distance at which it starts, and its thickness for each cell

vec3 sky_gradient(vec3 direction) {
    float towards = 0.5 + 0.5 * dot(direction.xz, sunward), thick = 1.0 / (1.0 + 4.0 * max(direction.y, 0.0));
    vec3 low = mix(horizon, sunward_horizon, towards * towards * towards * (0.35 + 0.65 * thick));
    return mix(zenith, low, thick * thick * (1.5 - 0.5 * thick));
}

// The sky as it lights things. Cloud makes that paler than its blue.
vec3 sky_fill(vec3 direction) {
    vec3 colour = sky_gradient(direction);
    return fill_gain * mix(colour, vec3(luminance(colour)), 0.42);
}

// The light that an open surface gets from the sky above and the ground below.
vec3 ambient_light(vec3 normal) {
    vec3 above = sky_fill(vec3(0.6 * normal.x, 0.3 + 0.2 * max(normal.y, 0.0), 0.6 * normal.z));
    vec3 below = mix(ground_albedo, vec3(luminance(ground_albedo)), 0.5) * (above + sunlight * max(sun_middle.y, 0.0));
    return has_ground ? mix(below, above, 0.55 + 0.45 * normal.y) : above;
}

// The air's own brightness, with the sunlight that it scatters forwards.
vec3 air_colour(vec3 direction) {
    float away = max(1.0 - dot(direction, sun_middle), 0.0);
    float halo = outdoors ? 0.003 / (0.01 + away) + 0.0006 / (0.0005 + away) : 0.0;
    return sky_gradient(direction) + halo * sunlight;
}

float stars(vec3 direction) {
    vec3 place = direction * 210.0 / greatest(abs(direction));
    vec3 luck = random3(ivec3(floor(place + 0.5)));
    float away = length(fract(place + 0.5) - 0.5);
    return step(0.975, luck.x) * (0.02 + 0.45 * pow(luck.y, 5.0)) * (1.0 - smoothstep(0.1, 0.45, away));
}

// The sky as it is seen.
vec3 sky_colour(vec3 direction) {
    vec3 colour = air_colour(direction);
    if (!outdoors || direction.y <= 0.0) return colour;
    float nearness = dot(direction, sun_middle), clear = smoothstep(0.0, 0.14, direction.y);
    colour += night * clear * stars(direction) + 14.0 * sunlight * smoothstep(0.99978, 0.99986, nearness);

    // Cloud lies on a dome that flattens towards the horizon. Its thin edges are the brightest.
    vec2 place = direction.xz * 1.9 / (direction.y + 0.14);
    float cover = 0.0, share = 0.52;
    for (int i = 0; i < 4; i++) {
        cover += share * value_noise(place);
        place = mat2(2.1, 1.3, -1.3, 2.1) * place + 5.0;
        share *= 0.52;
    }
    vec3 lit = (0.36 + 0.035 / (1.05 - nearness)) * sunlight + 0.22 * sunward_horizon;
    vec3 cloud = 0.25 * zenith + 0.5 * horizon + lit * (1.0 - 0.6 * smoothstep(0.62, 0.9, cover));
    return mix(colour, cloud, 0.85 * clear * smoothstep(0.53, 0.76, cover));
}

// `blur` is the width of a pixel there, in cells.
vec3 ground_colour(vec2 point, float blur) {
    if (!outdoors) return ground_albedo;
    float patches = (value_noise(point / 90.0) - 0.5) / (1.0 + blur / 30.0)
                  + 0.5 * (value_noise(mat2(0.05, 0.03, -0.03, 0.05) * point) - 0.5) / (1.0 + blur / 6.0);
    float grain = (random3(ivec3(floor(point), 7)).x - 0.5) * (1.0 - smoothstep(0.4, 1.6, blur));
    return ground_albedo * (1.0 + patches * vec3(0.5, 0.25, 0.15) + 0.1 * grain);
}

// Adds the haze over `distance` more of a ray that has `travelled` from the eye, and dims `weight` by it.
void pass_haze(float travelled, float distance, vec3 direction, inout vec3 colour, inout vec3 weight) {
    vec2 depths = max(vec2(travelled, travelled + distance) - haze.x, 0.0) * haze.y;
    float through = (1.0 + depths.x * (1.0 + depths.x)) / (1.0 + depths.y * (1.0 + depths.y));
    // Close by, or looking down, the air is lit by the sky overhead, and less by the horizon.
    float open = smoothstep(0.0, 0.3, depths.y) * (1.0 - smoothstep(0.0, 0.35, -direction.y));
    vec3 air = mix(0.7 * zenith + 0.3 * horizon, air_colour(direction), open);
    colour += weight * (1.0 - through) * air;
    weight *= through;
}
