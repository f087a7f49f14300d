// A chain of image filters. A buffer that a kernel takes as an image is read through a sampler, which
// says what lies beyond its edges.

#define HERE ((int2)(get_global_id(0), get_global_id(1)))

float brightness(float4 color) { return 0.2126f * color.x + 0.7152f * color.y + 0.0722f * color.z; }

kernel void take(write_only image2d_t smooth, read_only image2d_t source, sampler_t edges) {
    write_imagef(smooth, HERE, read_imagef(source, edges, HERE));
}

// A blur that is separable costs a row and a column, in place of their product.
kernel void blur(global float4 *smooth_next, read_only image2d_t smooth, sampler_t edges, constant float *weights, int weights_count,
                 int repetition, int width) {
    const int2 along = repetition % 2 == 0 ? (int2)(1, 0) : (int2)(0, 1);
    float4 sum = 0;
    float total = 0;
    for (int k = 0; k < weights_count; k++) {
        sum += weights[k] * read_imagef(smooth, edges, HERE - (k - weights_count / 2) * along);
        total += weights[k];
    }
    smooth_next[HERE.y * width + HERE.x] = sum / total;
}

// The size of Sobel's gradient of the brightness.
kernel void find_edges(global float *outline, read_only image2d_t smooth, sampler_t edges, int width) {
    float2 gradient = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            if (i || j) gradient += (float2)(i * (2 - j * j), j * (2 - i * i)) * brightness(read_imagef(smooth, edges, HERE + (int2)(i, j)));
    outline[HERE.y * width + HERE.x] = sqrt(gradient.x * gradient.x + gradient.y * gradient.y);
}

// Flat washes of colour, with the edges inked over them.
kernel void composite(global float4 *picture, global const uchar4 *source, global const float4 *smooth, global const float *outline,
                      int width, int height, float ink, float levels, float split) {
    const int k = HERE.y * width + HERE.x;
    const float level = brightness(smooth[k]), banded = ((int)(level * levels) + 0.75f) / levels;
    const float4 wash = banded + 1.4f * (smooth[k] - level);
    const float edge = ink * outline[k] * outline[k];
    picture[k] = HERE.x < split * width ? convert_float4(source[k]) / 255 : wash / (1 + edge * edge + edge);
}
