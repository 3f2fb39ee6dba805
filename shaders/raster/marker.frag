#include "include/camera.glsl"

// Markers are laid over everything. The world's bounds are fainter, and more so behind a cell.
uniform vec2 opacities;  // in front of the picture's cells, and behind them
uniform sampler2D depths;
uniform vec4 viewport;
in vec2 offset;
in vec3 position;
flat in vec3 tint;
flat in int outline;
out vec4 colour;

const float RING_WIDTH = 1.8;  // pixels

void main() {
    float away = outline == DISC || outline == RING ? length(offset) : max(abs(offset.x), abs(offset.y));
    vec2 outwards = outline == DISC || outline == RING ? offset / max(away, 1e-6) : step(away, abs(offset));
    float per_pixel = length(vec2(dot(dFdx(offset), outwards), dot(dFdy(offset), outwards)));
    float past = (away - 1.0) / max(per_pixel, 1e-9);  // pixels beyond the edge
    if (outline == RING) past = abs(past) - 0.5 * RING_WIDTH;
    float depth = texture(depths, (gl_FragCoord.xy - viewport.xy) / viewport.zw).r;
    bool hidden = distance(position, eye) > 1.01 * depth + 1.0;
    colour = vec4(tint, 1.0) * clamp(0.5 - past, 0.0, 1.0) * (hidden ? opacities.y : opacities.x);
}
