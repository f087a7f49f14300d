// Light that is added, or laid over what is there by `opacity`.

in vec4 shade;
noperspective in float across;

uniform float glow;
uniform float opacity;

out vec4 light;

void main() {
    // Interpolation can overshoot wildly in a sliver of a triangle.
    vec4 held = clamp(shade, 0.0, 1.0);
    light = vec4(held.rgb * glow, opacity) * held.a * max(1.0 - abs(across), 0.0);
}
