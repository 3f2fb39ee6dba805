// imgui's triangles, placed in window units from the top left.
uniform vec2 display_size;

in vec2 position;
in vec2 uv;
in vec4 colour;
out vec2 place;
out vec4 tint;

void main() {
    place = uv;
    tint = colour;
    gl_Position = vec4(position / display_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}
