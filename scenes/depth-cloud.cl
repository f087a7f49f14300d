// Each pixel of a depth frame becomes a point, by the pinhole model. The sensor is at the origin and
// looks along y. The scene fills `depth_frame` again whenever the next file is due.

kernel void draw(global float4 *position, global float4 *color, global float *footprint, global const float *depth_frame, int width,
                 int height, int count, float focal_length, float full_scale) {
    // With fewer particles than pixels, the pixels are sampled evenly.
    const int i = get_global_id(0), pixel = (long)i * width * height / count;
    const float depth = depth_frame[pixel] * full_scale;
    const float2 across = ((float2)(pixel % width, pixel / width) - 0.5f * (float2)(width - 1, height - 1)) / (focal_length * width);
    position[i] = (float4)(across.x * depth, depth, across.y * depth, 0);

    // A far pixel covers more of the world. One with no reading is hidden.
    footprint[i] = depth / 2;
    color[i] = (float4)(0.58f + 0.4f * cos(2.3f * depth + (float3)(-3.3f, -5.0f, -0.4f)), depth > 0);
}
