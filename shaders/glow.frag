#version 330 core
// A soft round spot, whose light is added to what is there.

in vec3 tint;
in float coverage;

uniform float exposure;

out vec4 light;

void main() {
    vec2 across = 2.0 * gl_PointCoord - 1.0;
    float falloff = max(1.0 - dot(across, across), 0.0);
    light = vec4(tint * (0.45 * exposure * coverage * falloff * falloff), 0.0);
}
