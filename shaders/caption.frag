// A caption's pixels, whose top row comes first and whose colours are already times their alpha.

in vec2 uv;

uniform sampler2D source;

out vec4 pixel;

void main() {
    pixel = texture(source, vec2(uv.x, 1.0 - uv.y));
}
