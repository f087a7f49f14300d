// A soft round spot, whose light is added to what is there.

flat in vec3 tint;
flat in vec4 ball;

uniform float glow;

out vec4 light;

void main() {
    vec2 across = 2.0 * gl_PointCoord - 1.0;
    float falloff = max(1.0 - dot(across, across), 0.0);
    light = vec4(tint * (glow * exposure * ball.w * falloff * falloff), 0.0);
}
