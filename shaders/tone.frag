// Turns any amount of light into what a screen can show. FINE adds bloom, smooth edges and dither.

in vec2 uv;

uniform sampler2D source;
uniform sampler2D bloom;
uniform float bloom_share;
uniform float knee;  // light up to this is shown as it is
uniform bool has_edges;
uniform bool is_linear;  // whether the light is left as it is

out vec4 pixel;

vec3 compressed(vec3 light) {
    vec3 over = max(light - knee, 0.0);
    return min(light, knee) + over * (1.0 - knee) * inversesqrt(over * over + (1.0 - knee) * (1.0 - knee) + 1e-9);
}

#ifdef FINE
float luma(vec2 offset) { return sqrt(min(dot(texture(source, uv + offset / target_size).rgb, vec3(0.3, 0.6, 0.1)), 1.0)); }

// Blurs along a hard edge, and never across it.
vec4 smoothed(vec4 light) {
    float a = luma(vec2(-0.5, -0.5)), b = luma(vec2(0.5, -0.5)), c = luma(vec2(-0.5, 0.5)), d = luma(vec2(0.5, 0.5));
    vec2 along = vec2(a + b - c - d, b + d - a - c);
    float contrast = length(along);
    if (contrast < 0.04) return light;
    vec2 reach = along / contrast * clamp(contrast / (min(abs(along.x), abs(along.y)) + 0.02), 1.0, 3.0) * 0.4 / target_size;
    return (light + texture(source, uv + reach) + texture(source, uv - reach)) / 3.0;
}
#endif

void main() {
    pixel = min(texelFetch(source, ivec2(gl_FragCoord.xy), 0), vec4(6e4, 6e4, 6e4, 1.0));
#ifdef FINE
    if (has_edges) pixel = smoothed(pixel);
    pixel.rgb = pixel.rgb * (1.0 - 0.5 * bloom_share) + texture(bloom, uv).rgb * bloom_share;
    if (is_linear) return;
#endif
    vec3 light = pixel.rgb;
    // Compressing by the brightest channel keeps the hue; compressing each alone lets the
    // brightest places turn white. The result lies between the two, and far brighter places turn white.
    float peak = max(max(light.r, light.g), max(light.b, 1e-6));
    vec3 shown = mix(light * compressed(vec3(peak)).x / peak, compressed(light), min(0.05 * peak + 0.15, 1.0));
    float glare = max(peak - 1.0, 0.0);
    shown = sqrt(mix(shown, vec3(1.0), glare * glare / (glare * glare + 270.0)));
#ifdef FINE
    shown += (dither(gl_FragCoord.xy) - 0.5) / 255.0;
#endif
    pixel.rgb = shown;
    if (pixel.a >= 1.0) return;
    // Light that is given off covers what lies behind as far as it must, to look the same over black.
    float brightest = pow(clamp(max(max(shown.r, shown.g), shown.b), 0.0, 1.0), 2.0);
    float cover = pixel.a + sqrt(max(brightest - pixel.a, 0.0) * (1.0 - pixel.a));
    pixel = cover * vec4(shown * inversesqrt(max(max(brightest, pixel.a), 1e-9)), 1.0);
}
