// Every pixel is a function of its place and the time.

// A kernel whose name begins with "draw" runs before each picture. It has one work-item for each
// element of the first buffer that it takes.
kernel void draw(global float4 *picture, int width, int height, float time, float scale) {
    int i = get_global_id(0), j = get_global_id(1);
    float x = scale * (i + 0.5f - 0.5f * width) / height, y = scale * (j + 0.5f - 0.5f * height) / height;
    float level = sin(x + time) + sin(0.7f * y - 1.3f * time) + sin(0.6f * (x + y) + 0.5f * time) +
                  sin(length((float2)(x + 3 * sin(0.4f * time), y + 3 * cos(0.3f * time))));
    picture[j * width + i] = 0.5f + 0.45f * cos(1.3f * level + (float4)(0.0f, 0.9f, 1.9f, 0.0f));
}
