// How surfaces, gas and clear bodies are lit in real time.
#include "include/surface.glsl"
#include "light/lit_gas.glsl"
#include "light/occlusion.glsl"

uniform bool shadows;

// The light from the sky and the ground. A surface that is `faint`, seen through water or in it, gets less care.
vec3 ambient_at(Surface surface, Hit hit, bool faint, out float crease) {
    float open = 1.0;
    crease = 1.0;
    bool on_outskirts = HAS_OUTSKIRTS == 1 && hit.cell.y < 0 && surface.point.y > 0.0;
    if (!faint && !on_outskirts && in_box(hit.cell, solid_low.xyz - 1, solid_high.xyz + 1)) {
        crease = crease_light(hit.cell, face_normal(hit.face), surface.point);
    }
    if (in_box(hit.cell, solid_low.xyz - 48, solid_high.xyz + 48)) open = sky_share(surface.point, surface.normal, faint);
    // What hides the sky passes some light on: it is taken to be of the surface's colour, and a little of the sun's.
    vec3 bounced = (1.0 - open) * min(surface.albedo * (0.8 + surface.translucency) + vec3(0.2, 0.19, 0.12), 0.5);
    vec3 ambient = ambient_light(surface.normal) / (1.0 - bounced) + sunlight * max(sun_middle.y + 0.2, 0.0) * 0.35 * bounced;
    return ambient * open * mix(vec3(crease), vec3(1.0), 0.35 * surface.albedo);
}

// Adds a surface's light. `skylight` is the share of the sky's that reaches it, if it is under water.
// The shadow rays come last, when least else has to be held in registers.
void light_surface(Surface surface, Hit hit, vec3 view, vec3 skylight, bool faint, vec3 weight, inout vec3 colour) {
    float crease;
    vec3 ambient = skylight * ambient_at(surface, hit, faint, crease), start = surface.point + GAP * surface.normal;
    colour += weight * (surface.emitted + surface.albedo * mix(ambient, vec3(glow_brightness), surface.glow));
    weight *= (1.0 - surface.glow) * (0.6 + 0.4 * crease);
    float shine = 0.03 * pow(max(dot(surface.normal, normalize(sun - view)), 0.0), 24.0);
    vec3 sunlit = weight * (surface.albedo + shine) * sunlight * facing(surface, sun);
    vec3 firelit = vec3(0.0), to_fire = sun;
#if HAS_LIGHT
    if (light_high.x > 0) {
        Firelight fire = firelight_at(start, surface.normal, surface.translucency);
        // One ray can speak only for light that comes from one point, on this side of the surface.
        float darkness = faint ? 0.0 : 0.85 * smoothstep(0.55, 0.95, fire.agreement);
        darkness *= smoothstep(0.0, 0.1, facing(surface, normalize(fire.offset)));
        firelit = weight * surface.albedo * fire.light;
        colour += firelit * (1.0 - darkness);
        firelit *= darkness;
        to_fire = fire.offset;
    }
#endif
    if (!shadows) {
        colour += sunlit + firelit;
        return;
    }
    if (greatest(sunlit) > 0.0005) sunlit *= light_through_gas(start, sun, NOWHERE, 14.0, gas_offset());
    if (greatest(sunlit) > 0.0005) colour += sunlit * light_through_cells(start, sun, NOWHERE, false);
    if (HAS_LIGHT == 1 && greatest(firelit) > 0.0005) {
        colour += firelit * light_through_cells(start, normalize(to_fire), length(to_fire) - 1.5, true);
    }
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
