// Turns the sums of `dust.frag` into one layer of dust: its optical depth, and the mean and the spread
// of its distance.

in vec2 uv;

uniform sampler2D source;

out vec4 layer;

void main() {
    layer = vec4(0.0);
    vec3 moments = textureLod(source, uv, 0.0).xyz;
    if (moments.x <= 0.0) return;
    float mean = moments.y / moments.x, spread = sqrt(max(moments.z / moments.x - mean * mean, 0.0));
    // Dust is spread more evenly than the stars that stand for it, so it counts for less where they crowd.
    vec2 reach = 0.02 * focal_pixels() / max(mean + eye_distance, 1e-3) / target_size;
    float crowding = moments.x;
    for (int k = 0; k < 7; k++) crowding += textureLod(source, uv + reach * vec2(cos(0.9 * float(k)), sin(0.9 * float(k))), 0.0).x;
    layer.xyz = vec3(moments.x * pow(0.12 * crowding + 0.004, -0.6), mean, spread);
}
