// From a flame's sums to its picture: logarithmic density, density estimation, the spatial filter,
// gamma and vibrancy (Draves and Reckase, sections 4 to 9).

#define TILE 8

// The place of a pixel. Beyond the edges lies a mirror image, so that blurring does not darken them.
static inline int pixel_at(int x, int y, int width, int height) {
    x = x < 0 ? -1 - x : x < width ? x : 2 * width - 1 - x, y = y < 0 ? -1 - y : y < height ? y : 2 * height - 1 - y;
    return (y < 0 ? 0 : y < height ? y : height - 1) * width + (x < 0 ? 0 : x < width ? x : width - 1);
}

// Density estimation spreads a pixel by exp(-4.5 r^2 / radius^2), out to its radius. This is that sum.
static inline float spread_sum(float radius) {
    if (radius > 4) return PI * radius * radius * (1 - exp(-4.5f)) / 4.5f;
    float sum = 0;
    const int reach = ceil(radius) - 1;
    for (int j = -reach; j <= reach; j++)
        for (int i = -reach; i <= reach; i++) {
            const float part = (i * i + j * j) / (radius * radius);
            sum += part <= 1 ? exp(-4.5f * part) : 0;
        }
    return sum;
}

// A pixel that few walkers have visited is noisy, so it gets a wide radius.
kernel void draw_density(global float4 *density, global float *radii, global const float4 *sums, int screen_width, int screen_height,
                         float3 camera, float3 target, float field_of_view, global const uint *gathered, float brightness,
                         float estimator_radius, float estimator_minimum, float estimator_curve) {
    const int x = get_global_id(0), y = get_global_id(1), k = y * screen_width + x;
    density[k] = 0, radii[k] = 0;
    if (sums[k].w == 0) return;
    float visits = 0;
    for (int j = -SUPERSAMPLE / 2; j <= SUPERSAMPLE / 2; j++)
        for (int i = -SUPERSAMPLE / 2; i <= SUPERSAMPLE / 2; i++) visits += sums[pixel_at(x + i, y + j, screen_width, screen_height)].w;
    visits *= (float)(SUPERSAMPLE * SUPERSAMPLE) / ((SUPERSAMPLE | 1) * (SUPERSAMPLE | 1));
    const float radius = fmax((estimator_radius * SUPERSAMPLE + 1) / pow(ceil(visits - 1e-3f), estimator_curve), estimator_minimum * SUPERSAMPLE + 1);

    const float pixels_per_unit = magnification(camera, target, field_of_view, screen_height) * length(TURN_AND_SCALE);
    const float jumps = (float)jumps_in_all(screen_width, screen_height) * *gathered;
    const float level = brightness * (268.0f / 256) * log1p(sums[k].w * pixels_per_unit * pixels_per_unit / jumps);
    radii[k] = fmin(radius, estimator_radius * SUPERSAMPLE + 1);
    density[k] = sums[k] * (level / sums[k].w / spread_sum(radii[k]));
}

// The first pixel of each tile gets the largest radius in it.
kernel void draw_reach(global float *reaches, global const float *radii, int screen_width, int screen_height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x % TILE || y % TILE) return;
    float reach = 0;
    for (int j = y; j < min(y + TILE, screen_height); j++)
        for (int i = x; i < min(x + TILE, screen_width); i++) reach = fmax(reach, radii[j * screen_width + i]);
    reaches[y * screen_width + x] = reach;
}

kernel void draw_estimate(global float4 *estimate, global const float4 *density, global const float *radii, global const float *reaches,
                          int screen_width, int screen_height, float estimator_radius) {
    const int x = get_global_id(0), y = get_global_id(1), widest = ceil(estimator_radius * SUPERSAMPLE);
    float4 sum = 0;
    for (int top = (y - widest) & -TILE; top <= y + widest; top += TILE)
        for (int left = (x - widest) & -TILE; left <= x + widest; left += TILE) {
            const bool is_inside = left >= 0 && top >= 0 && left + TILE <= screen_width && top + TILE <= screen_height;
            const int reach = is_inside ? (int)(reaches[top * screen_width + left] - 1e-3f) : widest;
            const int last_row = top + TILE - 1 < y + reach ? top + TILE - 1 : y + reach;
            const int last_column = left + TILE - 1 < x + reach ? left + TILE - 1 : x + reach;
            for (int j = top > y - reach ? top : y - reach; j <= last_row; j++)
                for (int i = left > x - reach ? left : x - reach; i <= last_column; i++) {
                    const int k = is_inside ? j * screen_width + i : pixel_at(i, j, screen_width, screen_height);
                    const float r2 = (i - x) * (i - x) + (j - y) * (j - y), radius2 = radii[k] * radii[k];
                    if (r2 < radius2) sum += density[k] * native_exp(-4.5f * r2 / radius2);
                }
        }
    estimate[y * screen_width + x] = sum;
}

// Colours that pass 1 keep their hue and fade to white, or clip if `highlight_power` is -1.
static inline float3 limited(float3 color, float highlight_power) {
    const float peak = fmax(color.x, fmax(color.y, color.z));
    if (peak <= 1) return color;
    if (highlight_power < 0) return mix(color / peak, color, fmin(-highlight_power, 1.0f));
    return mix((float3)(1), color / peak, pow(peak, -highlight_power));
}

kernel void draw_picture(global uchar4 *picture, global const float4 *estimate, int screen_width, int screen_height, float filter,
                         float gamma, float gamma_threshold, float vibrancy, float highlight_power, float3 background) {
    const int x = get_global_id(0), y = get_global_id(1), reach = ceil(1.5f * filter * SUPERSAMPLE);
    float4 sum = 0;
    float weights = 0;
    for (int j = -reach; j <= reach; j++)
        for (int i = -reach; i <= reach; i++) {
            const float weight = native_exp(-2 * (i * i + j * j) / (filter * filter * SUPERSAMPLE * SUPERSAMPLE + TINY));
            sum += weight * estimate[pixel_at(x + i, y + j, screen_width, screen_height)], weights += weight;
        }
    sum /= weights;
    float3 color = background;
    if (sum.w > 0) {
        // Below the threshold the curve turns into a line, so that lone hits do not glare.
        float alpha = pow(sum.w, 1 / gamma);
        if (sum.w < gamma_threshold) alpha = mix(sum.w * pow(gamma_threshold, 1 / gamma - 1), alpha, sum.w / gamma_threshold);
        color = limited(sum.xyz * (vibrancy * alpha / sum.w), highlight_power) + (1 - fmin(alpha, 1.0f)) * background;
        if (vibrancy != 1) color += (1 - vibrancy) * powr(sum.xyz, (float3)(1 / gamma));
    }
    picture[y * screen_width + x] = (uchar4)(convert_uchar3_sat(256 * color), (uchar)255);
}
