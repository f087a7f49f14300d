// Maxwell's equations in 2-D on Yee's grid, in units in which a cell and the speed of light are 1.
// The edges absorb by Berenger's layer, for which Ez is split into the parts that move along x and y.
#define LAYER 16

// Steps a pair of fields that decay at the layer's rates along x and along y.
float2 absorbed(float2 field, float2 change, float2 at, int width, int height, float dt) {
    float2 depth = fmax(fmax(LAYER - at, at - (float2)(width - 1 - LAYER, height - 1 - LAYER)), 0) / LAYER;
    float2 loss = 0.75f * dt * depth * depth * depth;
    return ((1 - loss) * field + dt * change) / (1 + loss);
}

// h is (Hy, -Hx), half a cell along x and along y from Ez.
kernel void magnetic(global float2 *h, global const float *ez, int width, int height, float dt) {
    int i = get_global_id(0), j = get_global_id(1), k = j * width + i;
    if (i == width - 1 || j == height - 1) return;
    h[k] = absorbed(h[k], (float2)(ez[k + 1], ez[k + width]) - ez[k], (float2)(i, j) + 0.5f, width, height, dt);
}

kernel void electric(global float2 *split, global float *ez, global const float2 *h, int width, int height, float dt,
                     float time, float wavelength, float pulse, float source, float slits) {
    int i = get_global_id(0), j = get_global_id(1), k = j * width + i;
    if (i == 0 || j == 0) return;
    float2 change = h[k] - (float2)(h[k - 1].x, h[k - width].y);
    if (i == (int)(source * width) && j == height / 2) {
        float cycles = time / wavelength, late = pulse > 0 ? cycles / pulse - 3 : fmin(cycles - 3, 0);
        change += sinpi(2 * cycles) * exp(-late * late);
    }
    // The conductor is a wall with two slits. No field lives in it.
    bool is_open = fabs(abs(j - height / 2) - slits * wavelength / 2) < wavelength / 2;
    bool is_metal = slits > 0 && i == width / 3 && !is_open;
    split[k] = is_metal ? 0 : absorbed(split[k], change, (float2)(i, j), width, height, dt);
    ez[k] = split[k].x + split[k].y;
}
