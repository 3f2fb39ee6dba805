// While the camera moves: blends a sample with the last picture, as seen from here, so that far detail holds still.
#include "include/camera.glsl"

uniform sampler2D latest, depths, last_picture;
uniform vec3 last_eye;
uniform mat3 last_inverse_lens;
uniform vec2 jitter;  // of this sample less the last one's, in pixels

const float NEW_SHARE = 0.15;

vec4 shade_pixel(ivec2 pixel, out float depth) {
    vec4 here = texelFetch(latest, pixel, 0), low = here, high = here;
    depth = texelFetch(depths, pixel, 0).r;
    float nearest = depth;
    for (int i = 0; i < 9; i++) {
        ivec2 other = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), resolution - 1);
        vec4 colour = texelFetch(latest, other, 0);
        low = min(low, colour);
        high = max(high, colour);
        nearest = min(nearest, texelFetch(depths, other, 0).r);
    }
    vec3 seen = last_inverse_lens * (eye - last_eye + min(nearest, 1e7) * ray_through(pixel));
    vec2 place = 0.5 + 0.5 * seen.xy / seen.z - jitter / vec2(resolution);
    if (seen.z <= 0.0 || place != clamp(place, 0.0, 1.0)) return here;
    // Whatever no neighbour now resembles has changed, or was hidden. Large cells need little of the past.
    float small = smoothstep(0.05, 0.5, pixel_width(nearest));
    return mix(clamp(textureLod(last_picture, place, 0.0), low, high), here, mix(0.5, NEW_SHARE, small));
}
