#version 330 core
// A lit ball with its own depth, whose rim is blended into what lies behind.

in vec3 tint;
in float depth;
in float ball_radius;
in float width;

uniform mat4 projection;
uniform float exposure;

out vec4 light;

void main() {
    vec2 across = (2.0 * gl_PointCoord - 1.0) * vec2(1.0, -1.0);
    float r2 = dot(across, across);
    if (r2 > 1.0) discard;
    vec3 normal = vec3(across, sqrt(1.0 - r2));
    vec3 lamp = vec3(-0.36, 0.58, 0.73);
    float shine = pow(max(dot(normal, normalize(lamp + vec3(0.0, 0.0, 1.0))), 0.0), 40.0);
    vec3 shade = tint * (0.25 + 0.9 * max(dot(normal, lamp), 0.0)) + 0.25 * shine;
    light = vec4(shade * exposure, clamp(0.5 + (1.0 - sqrt(r2)) * width * 0.5, 0.0, 1.0));
    vec4 surface = projection * vec4(0.0, 0.0, ball_radius * normal.z - depth, 1.0);
    gl_FragDepth = 0.5 + 0.5 * surface.z / surface.w;
}
