// How surfaces, gas and clear bodies are lit in real time.
#include "include/gas.glsl"
#include "include/surface.glsl"
#include "light/occlusion.glsl"
#if HAS_LIGHT
#include "light/firelight.glsl"
#endif

uniform bool shadows;

// From 0 to 1, and different for neighbouring pixels and for each sample.
float dither;

// Sunlight and firelight, each with one shadow ray. One loop serves both, so the traversal is compiled once.
vec3 direct_light(Surface surface, vec3 view, float crease) {
    vec3 sum = vec3(0.0), start = surface.point + GAP * surface.normal;
    for (int source = 0; source <= HAS_LIGHT; source++) {
        vec3 towards = sun, light = sunlight * facing(surface, sun);
        float reach = NOWHERE, darkness = 1.0;
        float shine = 0.03 * pow(max(dot(surface.normal, normalize(sun - view)), 0.0), 24.0);
#if HAS_LIGHT
        if (source == 1) {
            Firelight fire = firelight_at(start, surface.normal, surface.translucency);
            light = fire.light;
            towards = normalize(fire.offset + vec3(0.0, 1e-4, 0.0));
            reach = length(fire.offset) - 1.5;
            darkness = 0.85 * smoothstep(0.55, 0.95, fire.agreement) * smoothstep(0.0, 0.1, facing(surface, towards));
            shine = 0.0;
        }
#endif
        if (shadows && darkness * greatest(light) > 0.002) {
            vec3 through = light_through_cells(start, towards, reach, source == 1);
            if (source == 0 && greatest(through) > 0.0) through *= light_through_gas(start, towards, reach, dither);
            light *= mix(vec3(1.0), through, darkness);
        }
        sum += light * (0.6 + 0.4 * crease) * (surface.albedo + shine);
    }
    return sum;
}

// `skylight` is the share of the sky's light that reaches the surface, if it is under water.
vec3 lit_colour(Surface surface, Hit hit, vec3 view, vec3 skylight) {
    if (surface.glow >= 1.0) return surface.emitted + glow_brightness * surface.albedo;
    float crease = 1.0, open = 1.0;
    if (in_box(hit.cell, solid_low.xyz - 1, solid_high.xyz + 1)) {
        crease = crease_light(hit.cell, face_normal(hit.face), surface.point);
    }
    if (in_box(hit.cell, solid_low.xyz - 48, solid_high.xyz + 48)) open = sky_share(surface.point, surface.normal);
    // What hides the sky passes some light on: it is taken to be of the surface's colour, and a little of the sun's.
    float seen = crease * open;
    vec3 bounced = (1.0 - seen) * min(surface.albedo * (0.8 + surface.translucency) + vec3(0.2, 0.19, 0.12), 0.8);
    vec3 ambient = ambient_light(surface.normal) * seen / (1.0 - bounced);
    ambient += sunlight * max(sun_middle.y + 0.2, 0.0) * 0.3 * bounced * sqrt(seen);
    vec3 colour = direct_light(surface, view, crease) + surface.albedo * ambient * skylight;
    return surface.emitted + mix(colour, glow_brightness * surface.albedo, surface.glow);
}

// Adds the light of the gas along a ray, and dims `weight` by it.
void pass_gas(vec3 origin, vec3 direction, float reach, inout vec3 colour, inout vec3 weight) {
#if HAS_GAS
    GasWalk walk = start_gas_walk(origin, direction, reach, 0.8, dither);
    vec3 point, ambient = ambient_light(vec3(0.0)), texel = 1.0 / vec3(gas_stride * textureSize(gas_body, 0));
    vec3 sunlit = sunlight * (0.45 + 0.12 / (1.2 - dot(direction, sun_middle)));
    while (greatest(weight) > 0.01 && next_gas(walk, point)) {
        vec3 place = gas_place(point);
        vec4 gas = gas_at(smoke_place(place, walk.distance, dither));
        float through = exp(-gas.a * walk.step);
        colour += weight * gas_light_at(place) * walk.step * sqrt(through);
        if (gas.a == 0.0) continue;
        // Two samples towards the sun give a plume its lit side.
        float shade = 7.0 * gas_at(place + 4.0 * sun_middle * texel).a + 14.0 * gas_at(place + 13.0 * sun_middle * texel).a;
        vec3 light = ambient / (1.0 + 3.0 * gas.a) + sunlit * exp(-shade);
#if HAS_LIGHT
        light += firelight_in_gas(point);
#endif
        colour += weight * gas.rgb * light * (1.0 - through) / gas.a;
        weight *= through;
    }
#endif
}

// The same for a ray inside a clear body. What it scatters comes mostly from near its surface.
void pass_body(uint type, float distance, inout vec3 colour, inout vec3 weight) {
    Medium medium = medium_of(type);
    vec3 light = ambient_light(vec3(0.0, 1.0, 0.0)) + 0.6 * sunlight * max(sun_middle.y, 0.0);
    vec3 rate = 2.0 * medium.scattering + 0.5 * medium.absorption + 1e-6;
    vec3 scattered = medium.colour * medium.scattering * (1.0 - exp(-rate * distance)) / rate;
    colour += weight * (0.8 * light * scattered + body_light(type, distance));
    weight *= exp(-(medium.absorption + medium.scattering) * distance);
}
