// Doubles a picture smoothly, and lays it over the finer one.

in vec2 uv;

uniform sampler2D source;

out vec4 light;

vec3 tap(float x, float y) { return texture(source, uv + vec2(x, y) / target_size).rgb; }

void main() {
    const float SHARE = 0.68;
    light = SHARE * vec4(0.25 * (tap(-1.0, -1.0) + tap(1.0, -1.0) + tap(-1.0, 1.0) + tap(1.0, 1.0)), 1.0);
}
