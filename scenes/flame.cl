// A fractal flame (Draves and Reckase). Walkers play the chaos game, and each pixel counts their visits.
#include "motes/random.cl"

// Old visits fade, so that the picture can change.
kernel void fade(global uint2 *visits, int width) {
    int k = get_global_id(1) * width + get_global_id(0);
    visits[k] -= (visits[k] + 15) / 16;
}

// A walker is its place and its hue. Each jump goes half way to one of a triangle's corners, which
// alone would draw Sierpinski's gasket, and is then bent by one of three variations.
kernel void walk(global float4 *position, global uint2 *visits, int width, int height, uint seed, uint interval,
                 float time, float bend) {
    size_t i = get_global_id(0);
    float2 p = position[i].xy, turn = (float2)(cos(bend * (2 + 0.1f * time)), sin(bend * (2 + 0.1f * time)));
    float hue = position[i].w;
    for (int jump = 0; jump < 16; jump++) {
        int k = 3 * uniform4(seed, i, 16 * interval + jump).x;
        p = 0.5f * (p + (k == 0 ? (float2)(0, 1) : (float2)(k == 1 ? -1 : 1, -1)));
        float r2 = dot(p, p) + 1e-6f;
        float2 turned = (float2)(turn.x * p.x - turn.y * p.y, turn.y * p.x + turn.x * p.y);
        float2 bent = k == 0 ? 0.6f * turned / r2 : k == 1 ? 1.5f * (float2)(p.x * sin(2 * r2) - p.y * cos(2 * r2), p.x * cos(2 * r2) + p.y * sin(2 * r2)) : 1.7f * turned;
        p = clamp(mix(p, bent, bend), -100.0f, 100.0f);
        hue = 0.5f * hue + 0.25f * k;

        float2 pixel = 0.5f * (float2)(width, height) + 0.3f * height * p;
        if (interval == 0 || pixel.x < 0 || pixel.y < 0 || pixel.x >= width || pixel.y >= height) continue;
        global uint *cell = (global uint *)(visits + (int)pixel.y * width + (int)pixel.x);
        atomic_add(cell, 255 * hue);
        atomic_add(cell + 1, 255);
    }
    position[i] = (float4)(p, 0, hue);
}

// Brightness is the logarithm of the density, so that faint and dense parts both show.
kernel void draw(global float4 *picture, global const uint2 *visits, int width, int height, int count) {
    int k = get_global_id(1) * width + get_global_id(0);
    float density = visits[k].y / (255.0f * 256 * count) * width * height, hue = visits[k].x / (visits[k].y + 1.0f);
    float light = 0.3f * log(1 + 3 * density);
    picture[k] = light * (0.55f + 0.45f * cos(4.2f * hue + (float4)(0.0f, 1.0f, 2.3f, 0.0f))) + 0.15f * light * light;
}
