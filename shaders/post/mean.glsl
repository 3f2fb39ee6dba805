// The mean of a canvas's samples so far. voxca/render/passes/canvas.py describes them.

uniform sampler2D latest, sum;
uniform ivec2 summed;  // the whole samples in `sum`, and the rows that have one more

vec4 mean_at(ivec2 pixel) {
    int count = summed.x + int(pixel.y < summed.y);
    if (count == 0) return texelFetch(latest, pixel, 0);
    return texelFetch(sum, pixel, 0) / float(count);
}
