// imgui's triangles: a glyph, an image or a white texel, tinted.
uniform sampler2D picture;

in vec2 place;
in vec4 tint;
out vec4 fragment;

void main() {
    fragment = tint * texture(picture, place);
}
