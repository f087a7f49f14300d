// An arrowhead along the heading, folded down its middle, and shorter as it turns to face the eye.

in SPRITE;

out vec4 light;

void main() {
    vec2 at = SPRITE_POINT * vec2(1.0, -1.0);
    float seen = length(view_heading.xy), reach = max(seen, 0.4);
    vec2 forward = seen > 0.01 ? view_heading.xy / seen : vec2(0.0, 1.0), left = vec2(-forward.y, forward.x);
    float along = dot(at, forward) / reach, side = dot(at, left);
    float inside = min(0.27 * (1.0 - along) - abs(side), (along + 0.45 + 0.8 * abs(side)) * 0.8 * reach);
    float cover = clamp(0.5 + 0.5 * ball.z * inside, 0.0, 1.0) * ball.w;
    if (cover < 0.02) discard;
    float far = clamp(0.3 + 0.45 * (ball.x - eye_distance), 0.0, 0.8);
    vec3 color = tint * exposure * (side * dot(left, lamp.xy) > 0.0 ? 1.1 : 0.6);
    light = vec4(mix(color, haze, backdrop == DUSK ? 0.0 : far), cover);
}
