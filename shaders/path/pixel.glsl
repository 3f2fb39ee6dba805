// One path from a pixel, as linear light. Surfaces are diffuse or clear; gas and murky bodies scatter evenly.
// At each bounce the sun and one emitter are sampled directly.
#include "include/camera.glsl"
#include "include/gas.glsl"
#include "path/emitters.glsl"

uniform bool shadows, transparent;
uniform int bounces;
uniform vec2 focus;  // the distance ahead that is sharp, and the radius of the lens
uniform float sun_radius;

const int CROSSINGS = 12;  // the most surfaces of clear bodies that a path meets

struct Path {
    vec3 origin, direction, weight, colour;
    uint body;  // the type of the clear body that it is in, or 0
    int bounces;
    vec3 last_bounce;
};

// Whether the light of an emitter that the path has found is still to be counted.
bool is_uncounted(Path path, vec3 emitter) {
    return path.bounces == 0 || distance(emitter, path.last_bounce) <= NEAR;
}

// The light that a white surface would give back. With no normal, that of a point which scatters evenly.
vec3 direct_light(Surface surface) {
    vec3 sum = vec3(0.0), start = surface.point + GAP * surface.normal;
    for (int source = 0; source <= HAS_LIGHT; source++) {
        vec3 towards = normalize(sun_middle + sun_radius * on_sphere(draw2())), light = sunlight;
        float reach = NOWHERE;
#if HAS_LIGHT
        if (source == 1) light = sample_emitter(start, surface.normal, towards, reach);
#endif
        light *= surface.normal == vec3(0.0) ? 0.25 : facing(surface, towards);
        if (greatest(light) > 0.0 && (shadows || source == 1)) {
            light *= light_through_cells(start, towards, reach, false);
            float offset = draw2().x;
            if (greatest(light) > 0.0) light *= light_through_gas(start, towards, reach, 48.0, offset);
        }
        sum += light;
    }
    return sum;
}

// Takes in the light of what the path goes through. If that scatters it, shortens `reach` and gives an albedo.
bool is_scattered(inout Path path, inout float reach, out vec3 albedo) {
    albedo = vec3(0.0);
    if (HAS_CLEAR + HAS_GAS == 0) return false;
    vec2 draw = draw2();
    float depth = -log(1.0 - draw.x);
    if (path.body != 0u) {
        Medium medium = medium_of(path.body);
        bool scattered = depth < medium.scattering * reach;
        if (scattered) reach = depth / medium.scattering;
        path.colour += path.weight * body_light(path.body, reach);
        path.weight *= exp(-medium.absorption * reach);
        albedo = medium.colour;
        return scattered;
    }
#if HAS_GAS
    GasWalk walk = start_gas_walk(path.origin, path.direction, 0.0, reach, 256.0, draw.y);
    vec3 point;
    vec4 gas;
    while (depth >= 0.0 && next_gas(walk, point)) {
        vec3 place = gas_place(point);
        gas = gas_at(smoke_place(place, walk));
        float travelled = min(step_length(walk), depth / max(gas.a, 1e-9));
        if (is_uncounted(path, point)) path.colour += path.weight * gas_light_at(place, path.bounces == 0) * travelled;
        depth -= gas.a * step_length(walk);
    }
    if (depth < 0.0) {
        reach = distance(point, path.origin);
        albedo = gas.rgb / gas.a;
    }
#endif
    return depth < 0.0;
}

void cross_surface(inout Path path, Hit hit, uint type, vec3 point, float blur) {
    bool leaving = path.body != 0u;
    if (leaving) type = path.body;
    vec3 face = vec3(face_normal(hit.face)), normal = clear_normal(hit, type, point, path.direction, blur);
    float ratio = index_ratio(type, leaving);
    if (draw2().x < reflectance(path.direction, normal, ratio)) {
        path.direction = reflected(path.direction, normal, face);
        path.origin = point + GAP * face;
    } else {
        path.direction = refract(path.direction, normal, ratio);
        path.origin = point - GAP * face;
        path.body = leaving ? 0u : type;
    }
}

Path from_lens(ivec2 pixel) {
    vec3 origin = ray_origin(pixel), direction = ray_through(pixel);
    vec3 right = normalize(lens[0]), up = normalize(lens[1]);
    vec2 offset = focus.y * in_disc(draw2());
    vec3 shift = offset.x * right + offset.y * up;
    direction = normalize(direction * focus.x / dot(direction, cross(up, right)) - shift);
    return Path(origin + shift, direction, vec3(1.0), vec3(0.0), body_at(origin + shift), 0, origin);
}

// Takes the light at a surface, or at a point of scattering, and sends the path on. False if it ends there.
bool bounce(inout Path path, Surface surface) {
    if (path.bounces++ > bounces) return false;
    path.weight *= surface.albedo;
    path.colour += path.weight * direct_light(surface);
    // Past the first bounces a faint path may end, and the rest then count for more.
    float survival = path.bounces > 1 ? min(4.0 * greatest(path.weight), 1.0) : 1.0;
    path.weight /= max(survival, 1e-6);
    path.origin = path.last_bounce = surface.point + GAP * surface.normal;
    path.direction = normalize(1.0001 * surface.normal + on_sphere(draw2()));
    return draw2().x < survival;
}

vec4 shade_pixel(ivec2 pixel, out float depth) {
    seed_path(pixel);
    Path path = from_lens(pixel);
    float travelled = 0.0, alpha = 1.0;
    bool going = true;
    for (int turn = 0; going && turn <= bounces + 1 + HAS_CLEAR * CROSSINGS; turn++) {
        uint type;
        bool inside = HAS_CLEAR == 1 && path.body != 0u, seen = path.bounces == 0;
        Hit hit = trace(path.origin, path.direction, inside, type);
        bool leaving = inside && type == 0u;
        if (has_ground && !(transparent && seen)) meet_ground(hit, type, leaving, path.origin, path.direction);
        if (turn == 0) depth = hit.distance;

        Surface surface = Surface(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), 0.0, 0.0);
        float reach = hit.distance;
        bool scattered = is_scattered(path, reach, surface.albedo), crossing = false;
        going = scattered || hit.face >= 0;
        if (!going) {
            if (seen && transparent) alpha -= luminance(path.weight);
            else path.colour += path.weight * (seen ? sky_colour(path.direction) : sky_fill(path.direction));
        } else {
            if (seen && !inside) pass_haze(travelled, reach, path.direction, path.colour, path.weight);
            travelled += reach;
            surface.point = path.origin + reach * path.direction;
            crossing = !scattered && (leaving || is_clear(type));
            if (crossing) {
                cross_surface(path, hit, type, surface.point, pixel_width(travelled));
            } else if (!scattered) {
                surface = surface_at(hit, type, surface.point, path.direction, seen ? pixel_width(travelled) : 0.0);
                if (is_uncounted(path, vec3(hit.cell) + 0.5)) path.colour += path.weight * surface.emitted;
                if (seen) path.colour += path.weight * surface.glow * glow_brightness * surface.albedo;
                if (seen) path.weight *= 1.0 - surface.glow;
            }
        }
        if (going && !crossing) going = bounce(path, surface);
    }
    return vec4(min(path.colour, 1000.0), alpha);
}
