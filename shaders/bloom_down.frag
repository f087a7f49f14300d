// Halves a picture, through a tent of four bilinear taps.

in vec2 uv;

uniform sampler2D source;

out vec4 light;

vec3 tap(float x, float y) { return min(texture(source, uv + vec2(x, y) / target_size).rgb, 3e3); }

void main() {
    light = vec4(0.25 * (tap(-0.4, -0.4) + tap(0.4, -0.4) + tap(-0.4, 0.4) + tap(0.4, 0.4)), 1.0);
}
