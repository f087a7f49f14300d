// Light that is added, or laid over what is there by `opacity`.

in vec4 shade;
noperspective in float across;

uniform float glow;
uniform float opacity;

out vec4 light;

void main() {
    light = vec4(shade.rgb * glow, opacity) * shade.a * (1.0 - abs(across));
}
