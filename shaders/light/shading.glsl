// How surfaces, gas and clear bodies are lit in real time.
#include "include/surface.glsl"
#include "light/lit_gas.glsl"
#include "light/occlusion.glsl"

uniform bool shadows;

// Sunlight and firelight, each with one shadow ray. One loop serves both, so the traversal is compiled once.
vec3 direct_light(Surface surface, vec3 view, float crease, bool faint) {
    vec3 sum = vec3(0.0), start = surface.point + GAP * surface.normal;
    for (int source = 0; source <= (HAS_LIGHT == 1 && light_high.x > 0 ? 1 : 0); source++) {
        vec3 towards = sun, light = sunlight * facing(surface, sun);
        float reach = NOWHERE, darkness = 1.0;
        float shine = 0.03 * pow(max(dot(surface.normal, normalize(sun - view)), 0.0), 24.0);
#if HAS_LIGHT
        if (source == 1) {
            Firelight fire = firelight_at(start, surface.normal, surface.translucency);
            light = fire.light;
            towards = normalize(fire.offset);
            reach = length(fire.offset) - 1.5;
            darkness = 0.85 * smoothstep(0.55, 0.95, fire.agreement) * smoothstep(0.0, 0.1, facing(surface, towards));
            shine = 0.0;
        }
#endif
        if (shadows && !(faint && source == 1) && darkness * greatest(light) > 0.002) {
            vec3 through = light_through_cells(start, towards, reach, source == 1);
            if (source == 0 && greatest(through) > 0.0) through *= light_through_gas(start, towards, reach, 14.0, gas_offset());
            light *= mix(vec3(1.0), through, darkness);
        }
        sum += light * (0.6 + 0.4 * crease) * (surface.albedo + shine);
    }
    return sum;
}

// `skylight` is the share of the sky's light that reaches the surface, if it is under water. One that is
// `faint`, seen through water or in it, goes without the finer touches.
vec3 lit_colour(Surface surface, Hit hit, vec3 view, vec3 skylight, bool faint) {
    float crease = 1.0, open = 1.0;
    if (!faint && in_box(hit.cell, solid_low.xyz - 1, solid_high.xyz + 1)) {
        crease = crease_light(hit.cell, face_normal(hit.face), surface.point);
    }
    if (in_box(hit.cell, solid_low.xyz - 48, solid_high.xyz + 48)) open = sky_share(surface.point, surface.normal, faint);
    // What hides the sky passes some light on: it is taken to be of the surface's colour, and a little of the sun's.
    vec3 bounced = (1.0 - open) * min(surface.albedo * (0.8 + surface.translucency) + vec3(0.2, 0.19, 0.12), 0.5);
    vec3 ambient = ambient_light(surface.normal) * open / (1.0 - bounced);
    ambient += sunlight * max(sun_middle.y + 0.2, 0.0) * 0.35 * bounced * open;
    ambient *= mix(vec3(crease), vec3(1.0), 0.35 * surface.albedo);
    vec3 colour = direct_light(surface, view, crease, faint) + surface.albedo * ambient * skylight;
    return surface.emitted + mix(colour, glow_brightness * surface.albedo, surface.glow);
}

// Adds the light of a clear body along a ray inside it, and dims `weight`. What it scatters comes mostly from near its surface.
void pass_body(uint type, float distance, inout vec3 colour, inout vec3 weight) {
    Medium medium = medium_of(type);
    vec3 light = ambient_light(vec3(0.0, 1.0, 0.0)) + 0.6 * sunlight * max(sun_middle.y, 0.0);
    vec3 rate = 2.0 * medium.scattering + 0.5 * medium.absorption + 1e-6;
    vec3 scattered = medium.colour * medium.scattering * (1.0 - exp(-rate * distance)) / rate;
    colour += weight * (0.5 * light * scattered + body_light(type, distance));
    weight *= exp(-(medium.absorption + medium.scattering) * distance);
}
