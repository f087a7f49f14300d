// A lit ball with its own depth.

in SPRITE;

out vec4 light;

void main() {
    vec2 across = SPRITE_POINT * vec2(1.0, -1.0);
    float r2 = dot(across, across);
    if (r2 > 1.0) discard;
    // Balls that are only a few pixels wide would shimmer, so they are shaded as flat.
    across *= smoothstep(2.0, 6.0, ball.z);
    vec3 normal = vec3(across, sqrt(1.0 - dot(across, across)));
    float shine = max(dot(normal, normalize(lamp + vec3(0.0, 0.0, 1.0))), 0.0);
    for (int k = 0; k < 5; k++) shine *= shine;
    light = vec4((lit(tint, normal) + 0.2 * shine) * exposure, 1.0);
    gl_FragDepth = depth_value(ball.x - ball.y * normal.z);
}
