// Walkers play a flame's chaos game, and each pixel adds up their colours (Draves and Reckase).
// The host writes `PALETTE`, `choose_transform`, `apply_transform` and `apply_final` before this.
#include "motes/random.cl"

// A walker is its place, its place along the palette, and 1 more than the index of its last transform.

static inline Random random_for(uint seed, uint walker, uint draw) {
    const uint4 bits = convert_uint4(uniform4(seed, walker, draw) * 65536);
    return (Random)(bits.x << 16 | bits.y, bits.z << 16 | bits.w | 1);
}

static inline float2 anywhere(Random *random) {
    const float x = UNIFORM;
    return 2 * (float2)(x, UNIFORM) - 1;
}

// Moves a walker, and gives the opacity of its new place. One that flies off starts again elsewhere.
static inline float jump(float4 *walker, Random *random) {
    float opacity = 0;
    for (int attempt = 0; attempt < 5; attempt++) {
        const int transform = choose_transform(walker->w, UNIFORM);
        opacity = apply_transform(transform, walker, random);
        const bool is_sound = fabs(walker->x) + fabs(walker->y) < 1e10f;
        if (!is_sound) walker->xy = anywhere(random);
        if (is_sound || attempt == 4) {
            walker->w = transform + 1;
            break;
        }
    }
    return opacity;
}

// The first jumps only find the attractor.
kernel void start_walkers(global float4 *walkers, uint seed) {
    Random random = random_for(seed, get_global_id(0), UINT_MAX);
    float4 walker = (float4)(anywhere(&random), 0.5f, 0);
    for (int k = 0; k < 20; k++) jump(&walker, &random);
    walkers[get_global_id(0)] = walker;
}

// GPUs read `constant` memory slowly where each item wants another place in it.
kernel void start_palette(global uchar4 *palette) { palette[get_global_id(0)] = PALETTE[get_global_id(0)]; }

// Pixels for each of the genome's own, at the camera's distance.
static inline float magnification(float3 camera, float3 target, float field_of_view, int screen_height) {
    return screen_height / (2 * distance(camera, target) * tan(radians(field_of_view) / 2));
}

// The jumps that all the walkers make in a sub-interval.
static inline ulong jumps_in_all(int screen_width, int screen_height) {
    return max((ulong)((float)screen_width * screen_height * JUMPS_PER_PIXEL), (ulong)1);
}

// Whole numbers add up alike in any order, so the picture is the same on every run.
static inline void plot(global uint4 *pixel, uint4 color) {
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    atom_add((global ulong *)pixel, as_ulong(color.xy));
    atom_add((global ulong *)pixel + 1, as_ulong(color.zw));
#else
    global uint *sums = (global uint *)pixel;
    atomic_add(sums, color.x), atomic_add(sums + 1, color.y), atomic_add(sums + 2, color.z), atomic_add(sums + 3, color.w);
#endif
}

kernel void walk(global float4 *walkers, global uint4 *hits, global const uchar4 *palette, int screen_width, int screen_height,
                 float3 camera, float3 target, float field_of_view, uint seed, uint interval) {
    const uint i = get_global_id(0), count = get_global_size(0);
    const uint jumps = (jumps_in_all(screen_width, screen_height) + (i + (ulong)interval * 7919) % count) / count;
    const float zoom = magnification(camera, target, field_of_view, screen_height);
    const float2 middle = 0.5f * (float2)(screen_width, screen_height) - zoom * target.xz;
    Random random = random_for(seed, i, interval);
    float4 walker = walkers[i];
    for (uint k = 0; k < jumps; k++) {
        const float opacity = jump(&walker, &random);
        float4 shown = walker;
        apply_final(&shown, &random);
        // A genome's y points down the picture.
        const float2 at = middle + zoom * (float2)(1, -1) * times(shown.xy - CENTRE, TURN_AND_SCALE);
        if (!(at.x >= 0 && at.y >= 0 && at.x < screen_width && at.y < screen_height && opacity > 0)) continue;
        const float along = 256 * shown.z;
        const int entry = along < 0 ? 0 : along < 255 ? along : 255;
        uint4 color = convert_uint4(palette[entry]);
        if (IS_PALETTE_SMOOTH || opacity != 1) {
            const float part = IS_PALETTE_SMOOTH ? clamp(along - entry, 0.0f, 1.0f) : 0;
            const float4 mixed = mix(convert_float4(color), convert_float4(palette[min(entry + 1, 255)]), part);
            color = convert_uint4(opacity * mixed + next_random(&random));
        }
        plot(hits + (size_t)at.y * screen_width + (size_t)at.x, color);
    }
    walkers[i] = walker;
}

// Moves the hits to sums that cannot overflow, and counts the sub-intervals that those hold.
kernel void gather(global float4 *sums, global uint4 *hits, global uint *gathered, int screen_width, uint intervals_at_rest) {
    const size_t k = get_global_id(1) * screen_width + get_global_id(0);
    const uint4 fresh = hits[k];
    if (k == 0) *gathered = intervals_at_rest + 1;
    if (intervals_at_rest == 0) sums[k] = 0;
    if (fresh.w == 0) return;
    sums[k] += convert_float4(fresh) * (1.0f / 255);
    hits[k] = 0;
}
