// A cloud of dust, drawn out along its orbit: its optical depth, and that times its distance and the
// distance squared. Distances are measured from what the camera looks at.

in SPRITE;

uniform float optical_depth;

out vec4 moments;

void main() {
    vec2 at = SPRITE_POINT * vec2(1.0, -1.0), forward = normalize(view_heading.xy + 1e-6);
    // Most clouds are thin wisps, and a few are dense and small.
    float density = 0.1 * pow(traits.y + 0.01, -0.8), scale = mix(0.45, 1.0, fract(97.0 * traits.y));
    vec2 within = vec2(dot(at, forward) / max(length(view_heading.xy), 0.3), 4.0 * dot(at, vec2(-forward.y, forward.x))) / scale;
    float falloff = max(1.0 - dot(within, within), 0.0), ahead = ball.x - eye_distance;
    moments = optical_depth * density * ball.w * falloff * falloff * vec4(1.0, ahead, ahead * ahead, 0.0);
}
