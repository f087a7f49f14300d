// A scene's own picture.

in vec2 uv;

uniform sampler2D source;

out vec4 light;

void main() {
    light = vec4(decoded(texture(source, uv).rgb), 1.0);
}
