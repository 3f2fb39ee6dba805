uniform sampler2D picture;
uniform float gain;
in vec2 place;
out vec4 colour;

void main() {
    colour = gain * texture(picture, place);
}
