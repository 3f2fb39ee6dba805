// Samples the emitting cells directly. voxca/render/renderers/emitters.py lists them.
//
// A cell nearer than NEAR is left for the path itself to find, and a path ignores the light of any that is
// further. So each is counted once, by whichever way is the less noisy.
#include "include/surface.glsl"
#include "path/random.glsl"

const float NEAR = 4.0;

#if HAS_LIGHT

uniform sampler2D emitters;  // rows of a cell, and 1 over the chance that a draw from all rows gives that cell
uniform int emitter_count;

const int CANDIDATES = 16;

// Picks among some candidates, by how near they are. Returns the light that would arrive with nothing in the way.
vec3 sample_emitter(vec3 point, vec3 normal, out vec3 towards, out float reach) {
    vec2 draw = draw2();
    vec4 chosen = vec4(0.0);
    float total = 0.0, chosen_weight = 0.0;
    towards = normal;
    reach = 0.0;
    for (int i = 0; i < CANDIDATES && emitter_count > 0; i++) {
        float along = (float(i) + fract(draw.x + GOLDEN * float(i))) / float(CANDIDATES);
        int row = min(int(along * float(emitter_count)), emitter_count - 1);
        vec4 candidate = texelFetch(emitters, ivec2(row % EMITTER_ROW, row / EMITTER_ROW), 0);
        vec3 offset = candidate.xyz + 0.5 - point;
        float squared = dot(offset, offset);
        if (squared <= NEAR * NEAR) continue;
        float weight = (0.1 + max(dot(normal, offset) * inversesqrt(squared), 0.0)) / squared;
        total += weight;
        float share = weight / total;
        bool taken = draw.y < share;
        draw.y = taken ? draw.y / share : (draw.y - share) / (1.0 - share);
        if (taken) {
            chosen = candidate;
            chosen_weight = weight;
        }
    }
    ivec3 cell = ivec3(chosen.xyz);
    if (total == 0.0 || !is_kept(cell)) return vec3(0.0);

    uint type = fetch_type(cell);
    vec3 offset = chosen.xyz + 0.5 - point, within = vec3(draw2(), draw.y) - 0.5;
    float area = chosen.w * total / (chosen_weight * float(CANDIDATES)), shade = shade_at(cell);
    bool gas = nature_of(type).kind == KIND_GAS;
    vec3 radiance = nature_of(type).emission * decoded(look_of(type, shade, cell, float(!gas)).rgb);
    if (gas) {
        area *= gas_density(type, shade);
        offset += within;
    } else {
        // One of the three faces that are turned this way, by how large each looks.
        vec3 sizes = abs(offset) / dot(abs(offset), vec3(1.0));
        vec3 axis = draw.y < sizes.x ? vec3(1, 0, 0) : draw.y < sizes.x + sizes.y ? vec3(0, 1, 0) : vec3(0, 0, 1);
        vec3 inwards = axis * sign(offset);
        offset += within.x * axis.yzx + within.y * axis.zxy - 0.5 * inwards;
        area *= max(dot(inwards, normalize(offset)), 0.0) / max(dot(axis, sizes), 1e-6);
        offset -= GAP * inwards;
    }
    reach = length(offset);
    towards = offset / reach;
    return radiance * area / (3.14159265 * reach * reach);
}

#endif
