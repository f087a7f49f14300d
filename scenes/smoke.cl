// Smoke that rising, eddying air carries. A volume's cells hold their colour, and then their extinction.
#include "motes/noise.cl"

#define CELL ((get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0))

// A cell's middle, from 0 to 1 along each of the grid's axes: x, z and y.
#define PLACE (((float3)(get_global_id(0), get_global_id(1), get_global_id(2)) + 0.5f) / (float3)(width, height, depth))

float3 from_source(float3 place) { return (place - (float3)(0.5f, 0.07f, 0.5f)) * (float3)(1, 1.5f, 1); }

float source(float3 place) { return smoothstep(0.0f, 0.004f, 0.011f - dot3(from_source(place), from_source(place))); }

kernel void start(global float *smoke, int width, int height, int depth, float emission) {
    smoke[CELL] += emission * source(PLACE);
}

// Each cell takes the smoke from where its air was a moment ago (Stam, SIGGRAPH 1999). The eddies have
// no divergence (Bridson, Hourihan and Nordenstam, SIGGRAPH 2007), and rise with the air.
kernel void advect(global float *smoke_next, read_only image3d_t smoke, sampler_t linear, int width, int height, int depth, float dt,
                   float time, uint seed, float rise, float eddies, float emission) {
    const float3 place = PLACE, p = from_source(place), carried = p - (float3)(0, 0.8f * rise * time, 0);
    const float2 phase = (float2)(native_cos(0.7f * time), native_sin(0.7f * time));
    float3 air = curl_noise(3.5f * carried, phase, seed);
    // Eddies that are smaller than a few cells would only be blurred away.
    for (int scale = 9; 4 * scale < width; scale *= 2) air += 5.0f / scale * curl_noise(scale * carried, phase, seed + scale);
    air = eddies * at_most(0.25f + 1.5f * fabs(p.y), 1) * air + (float3)(0, rise, 0);
    const float before = read_imagef(smoke, linear, (float4)(place - dt * air / (float3)(1, 1.5f, 1), 0)).x;
    // It thins out as it goes, and is gone before the sides and the top.
    const float thinning = 0.7f + 30 * at_least(at_least(place.y - 0.8f, at_least(fabs(p.x), fabs(p.z)) - 0.38f), 0);
    smoke_next[CELL] = at_least(before / (1 + dt * thinning), emission * source(place));
}

// The lamp is above and to the left. Its light is dimmed by the smoke on its way to each cell.
kernel void draw(global float4 *shaded, global const float *smoke, int width, int height, int depth, float shadow) {
    float before = 0;
    if (smoke[CELL] > 0.01f)
        for (int x = get_global_id(0) - 1, z = get_global_id(1) + 1; x >= 0 && z < height; x--, z++)
            before += smoke[(get_global_id(2) * height + z) * width + x];
    const float lit = native_exp(-shadow * before * M_SQRT2_F / width);
    shaded[CELL] = (float4)(sqrt((float3)(0.035f, 0.045f, 0.07f) + lit * (float3)(0.92f, 0.84f, 0.72f)), smoke[CELL]);
}
