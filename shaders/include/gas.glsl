// Smoke, steam and flame, as densities on the brickmap's grid of gas.
#include "include/brickmap.glsl"
#include "include/hit.glsl"

#if HAS_GAS

uniform sampler3D gas_body, gas_glow;
uniform int gas_stride;
uniform vec2 gas_ranges;

// Evenly spaced samples along a ray.
struct GasWalk {
    vec3 origin, direction;
    float distance, end, step;
};

// `offset`, from 0 to 1, places the samples within their steps.
GasWalk start_gas_walk(vec3 origin, vec3 direction, float reach, float strides, float offset) {
    float step = strides * float(gas_stride);
    vec3 margin = vec3(gas_stride + 1);
    vec3 low = max(vec3(gas_low.xyz) - margin, vec3(kept_low)), high = min(vec3(gas_high.xyz) + margin, vec3(kept_high));
    direction += vec3(equal(direction, vec3(0.0))) * 1e-9;
    vec3 one = (low - origin) / direction, other = (high - origin) / direction;
    float end = all(lessThan(low, high)) ? min(least(max(one, other)), reach) : 0.0;
    return GasWalk(origin, direction, max(greatest(min(one, other)), 0.0) + (offset - 1.0) * step, end, step);
}

// Moves to the next sample that may be in gas. False at the end.
bool next_gas(inout GasWalk walk, out vec3 point) {
    vec3 bricks = vec3(textureSize(brick_density, 0));
    for (walk.distance += walk.step; walk.distance < walk.end;) {
        point = walk.origin + walk.distance * walk.direction;
        // One filtered read, at the corner that eight bricks share, tells whether any of them has gas.
        vec3 corner = floor(point / float(BRICK) + 0.5);
        if (textureLod(brick_density, corner / bricks, 0.0).g > 0.0) return true;
        float clear = least((float(BRICK) * (corner + 0.5 * sign(walk.direction)) - point) / walk.direction);
        walk.distance += max(ceil(clear / walk.step), 1.0) * walk.step;
    }
    return false;
}

// Where to read the grid for a point. The place is swirled, which hides the grid and draws out wisps.
vec3 gas_place(vec3 point) {
    vec3 phase = point * vec3(1.25, 0.7, 1.25) / float(gas_stride);
    vec3 swirl = sin(phase.yzx + 1.7 * sin(1.31 * phase.zxy));
    return (point / float(gas_stride) + 0.4 * swirl) / vec3(textureSize(gas_body, 0));
}

// Smoke is softer than flame: its samples are scattered, which along a ray amounts to a wider filter.
vec3 smoke_place(vec3 place, float distance, float offset) {
    vec3 scatter = fract(distance / float(gas_stride) * vec3(0.4614, 0.7742, 0.2953) + offset * vec3(1.0, 2.0, 3.0)) - 0.5;
    return place + 1.1 * scatter / vec3(textureSize(gas_body, 0));
}

// For each cell travelled: how much of each colour is scattered, and in alpha how much light is stopped.
vec4 gas_at(vec3 place) {
    return gas_ranges.x * textureLod(gas_body, place, 0.0);
}

// The light given off, for each cell travelled.
vec3 gas_light_at(vec3 place) {
    return gas_ranges.y * textureLod(gas_glow, place, 0.0).rgb;
}

// The share of light that gets through the gas on a line.
float light_through_gas(vec3 origin, vec3 direction, float reach, float offset) {
    GasWalk walk = start_gas_walk(origin, direction, reach, 2.0, offset);
    vec3 point, cells = vec3(gas_stride * textureSize(gas_body, 0));
    float depth = 0.0;
    while (depth < 5.0 && next_gas(walk, point)) depth += walk.step * gas_at(point / cells).a;
    return exp(-depth);
}

#else

float light_through_gas(vec3 origin, vec3 direction, float reach, float offset) {
    return 1.0;
}

#endif
