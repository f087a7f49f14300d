// Laplace's equation by Jacobi's relaxation: each free cell becomes the mean of its neighbours.

// The mask holds a hot disc, of one cell at least, at 1 and everything outside a wide circle at 0.
kernel void start(global float *temperature, global uchar *is_held, int width, int height, float radius, float offset) {
    int i = get_global_id(0), j = get_global_id(1);
    float2 at = (float2)(2 * i + 1 - width, 2 * j + 1 - height) / min(width, height);
    bool is_hot = distance(at, (float2)(offset, 0)) < fmax(radius, 1.5f / min(width, height));
    temperature[j * width + i] = is_hot;
    is_held[j * width + i] = is_hot || length(at) > 0.95f || i == 0 || j == 0 || i == width - 1 || j == height - 1;
}

// `temperature` is double-buffered: this reads it and writes `temperature_next`, and they then swap.
kernel void relax(global float *temperature_next, global const float *temperature, global const uchar *is_held, int width) {
    int k = get_global_id(1) * width + get_global_id(0);
    if (is_held[k]) return;
    temperature_next[k] = 0.25f * (temperature[k - 1] + temperature[k + 1] + temperature[k - width] + temperature[k + width]);
}
