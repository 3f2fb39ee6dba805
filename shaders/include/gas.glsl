// Smoke, steam and flame, as densities on the brickmap's grid of gas.
#include "include/brickmap.glsl"
#include "include/sky.glsl"

#if HAS_GAS

uniform sampler3D gas_body, gas_glow;
uniform int gas_stride;
uniform vec2 gas_ranges;

// Even steps along a ray, with a sample in each. The last is cut short.
struct GasWalk {
    vec3 origin, direction;
    float distance, end, step;
    float offset;  // from 0 to 1: where the samples lie in their steps
};

bool has_gas() {
    return gas_high.x > 0;
}

// Between two distances, in steps of about a texel, or longer ones if there would be more than `most`.
GasWalk start_gas_walk(vec3 origin, vec3 direction, float from, float to, float most, float offset) {
    vec3 margin = vec3(gas_stride + 1);
    vec3 low = max(vec3(gas_low.xyz) - margin, vec3(kept_low)), high = min(vec3(gas_high.xyz) + margin, vec3(kept_high));
    direction += vec3(equal(direction, vec3(0.0))) * 1e-9;
    vec3 one = (low - origin) / direction, other = (high - origin) / direction;
    from = max(greatest(min(one, other)), from);
    to = all(lessThan(low, high)) ? min(least(max(one, other)), to) : 0.0;
    // A ray may start as far off as the horizon. A step that was lost in rounding would never end its walk.
    float step = max(max(0.8 * float(gas_stride), (to - from) / most), 1e-6 * to);
    return GasWalk(origin, direction, from - step, to, step, offset);
}

float step_length(GasWalk walk) {
    return min(walk.step, walk.end - walk.distance);
}

// Moves to the next step that may be in gas. False at the end.
bool next_gas(inout GasWalk walk, out vec3 point) {
    vec3 bricks = vec3(textureSize(brick_density, 0));
    bool found = false;
    for (walk.distance += walk.step; !found && walk.distance < walk.end;) {
        point = walk.origin + (walk.distance + walk.offset * step_length(walk)) * walk.direction;
        // One filtered read, at the corner that eight bricks share, tells whether any of them has gas.
        vec3 corner = floor(point / float(BRICK) + 0.5);
        found = textureLod(brick_density, corner / bricks, 0.0).g > 0.0;
        float clear = least((float(BRICK) * (corner + 0.5 * sign(walk.direction)) - point) / walk.direction);
        if (!found) walk.distance += max(ceil(clear / walk.step), 1.0) * walk.step;
    }
    return found;
}

// Where to read the grid for a point. The place is swirled, which hides the grid and draws out wisps.
vec3 gas_place(vec3 point) {
    vec3 phase = point * vec3(1.25, 0.7, 1.25) / float(gas_stride);
    vec3 swirl = sin(phase.yzx + 1.7 * sin(1.31 * phase.zxy));
    return (point / float(gas_stride) + 0.4 * swirl) / vec3(textureSize(gas_body, 0));
}

// Smoke is softer than flame: its samples are scattered about the ray, which amounts to a wider filter.
vec3 smoke_place(vec3 place, GasWalk walk) {
    float phase = walk.distance / walk.step + 9.0 * walk.offset;
    return place + 0.6 * cross(walk.direction, sin(phase * vec3(2.3, 3.9, 1.5))) / vec3(textureSize(gas_body, 0));
}

// For each cell travelled: how much of each colour is scattered, and in alpha how much light is stopped.
vec4 gas_at(vec3 place) {
    return gas_ranges.x * textureLod(gas_body, place, 0.0);
}

// The light given off, for each cell travelled. Where it is `seen`, it is dimmed as the exposure opens, to keep its colours.
vec3 gas_light_at(vec3 place, bool seen) {
    return gas_ranges.y * (seen ? 0.7 * glow_brightness : 1.0) * textureLod(gas_glow, place, 0.0).rgb;
}

// The share of light that gets through the gas on a line, from `most` samples.
float light_through_gas(vec3 origin, vec3 direction, float reach, float most, float offset) {
    GasWalk walk = start_gas_walk(origin, direction, 0.0, reach, most, offset);
    vec3 texel = 1.0 / vec3(gas_stride * textureSize(gas_body, 0));
    float depth = 0.0;
    for (walk.distance += walk.step; walk.distance < walk.end; walk.distance += walk.step) {
        depth += step_length(walk) * gas_at((origin + (walk.distance + offset * step_length(walk)) * direction) * texel).a;
    }
    return exp(-depth);
}

#else

float light_through_gas(vec3 origin, vec3 direction, float reach, float most, float offset) {
    return 1.0;
}

#endif
