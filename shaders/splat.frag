// The light that `cl/lib/splat.cl` added up. Its three channels share the exponent in the fourth.

uniform sampler2D source;
uniform float glow;

out vec4 light;

void main() {
    vec4 sum = texelFetch(source, ivec2(gl_FragCoord.xy), 0) * 255.0;
    light = vec4(min(sum.rgb * exp2(sum.a) * glow * exposure, 6e4), 0.0);
}
