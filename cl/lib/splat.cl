// Adds points' light to pixels. The sums are integers, so the order of the additions does not matter.
#include "lib/noise.cl"

typedef struct {
    float4 rows[3];  // x, y and w of the matrix that takes a point to pixels, before the division by w
    uint2 size;
    float units;     // of light in a white point at the usual distance
    float distance;  // the usual one
} Projection;

static inline float project(float4 row, float3 p) { return dot3(row.xyz, p) + row.w; }

kernel void splat_add(global const float4 *points, global const uchar8 *marks, uint count, const Projection projection,
                      global uint *sums) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const float4 point = points[i];
    const float depth = project(projection.rows[2], point.xyz);
    if (!(point.w > 0.0f && depth > 0.0f)) return;
    // A fixed jitter of each point stands in for a filter, and a fixed dither for rounding.
    const float3 chance = 0.5f * noise_vector(noise_hash(i));
    const float x = project(projection.rows[0], point.xyz) / depth + chance.x, y = project(projection.rows[1], point.xyz) / depth + chance.y;
    if (!(x >= 0.0f && y >= 0.0f && x < projection.size.x && y < projection.size.y)) return;

    const float4 color = convert_float4(marks[i].lo) * (1.0f / 255.0f);
    const float size = point.w * projection.distance / depth;
    const uint3 light = convert_uint3(color.xyz * color.xyz * (color.w * at_most(size * size, 256.0f) * projection.units) + (0.499f * (2.0f * chance.z + 1.0f)));
    global uint *sum = sums + 3 * ((uint)y * projection.size.x + (uint)x);
    if (light.x) atomic_add(sum, light.x);
    if (light.y) atomic_add(sum + 1, light.y);
    if (light.z) atomic_add(sum + 2, light.z);
}

// Packs each pixel's sums as three bytes and a shared exponent, and clears them for the next picture.
kernel void splat_finish(global uint *sums, uint count, global uchar4 *pixels) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const uint3 sum = vload3(i, sums);
    const uint shift = 24 - clz(sum.x | sum.y | sum.z | 255u);
    pixels[i] = (uchar4)(convert_uchar3(sum >> shift), (uchar)shift);
    vstore3((uint3)(0), i, sums);
}
