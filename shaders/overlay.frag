// A picture whose colours are already times their alpha.

in vec2 uv;

uniform sampler2D source;

out vec4 light;

void main() {
    light = texture(source, uv);
}
