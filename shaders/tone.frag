#version 330 core
// Turns any amount of light into what a screen can show.

uniform sampler2D scene;

out vec4 pixel;

void main() {
    vec3 light = texelFetch(scene, ivec2(gl_FragCoord.xy), 0).rgb;
    // Compressing by the brightest channel keeps the hue; compressing each alone lets the
    // brightest places turn white. The result lies between the two.
    float peak = max(light.r, max(light.g, light.b));
    vec3 kept = light * inversesqrt(1.0 + peak * peak);
    vec3 shown = mix(kept, light * inversesqrt(1.0 + light * light), min(0.02 * peak + 0.1, 1.0));
    pixel = vec4(sqrt(shown + vec3(0.0002, 0.0004, 0.0012)), 1.0);
}
