// Adds points' light to pixels. The sums are integers, so the order of the additions does not matter.
#include "lib/noise.cl"

typedef struct {
    float4 rows[3];  // x, y and w of the matrix that takes a point to pixels, before the division by w
    uint2 size;
    float units;     // of light in a white point at the usual distance
    float distance;  // the usual one
} Projection;

static inline float project(float4 row, float3 p) { return dot3(row.xyz, p) + row.w; }

// A point's light, and then its pixel.
static inline uint4 light_of(float4 point, uchar4 mark, uint i, const Projection *projection) {
    const float depth = project(projection->rows[2], point.xyz);
    if (!(point.w > 0.0f && depth > 0.0f)) return 0;
    // A fixed jitter of each point stands in for a filter, and a fixed dither for rounding.
    const float3 chance = 0.5f * noise_vector(noise_hash(i));
    const float x = project(projection->rows[0], point.xyz) / depth + chance.x, y = project(projection->rows[1], point.xyz) / depth + chance.y;
    if (!(x >= 0.0f && y >= 0.0f && x < projection->size.x && y < projection->size.y)) return 0;

    const float4 color = convert_float4(mark) * (1.0f / 255.0f);
    const float size = point.w * projection->distance / depth;
    const float3 light = color.xyz * color.xyz * (color.w * at_most(size * size, 256.0f) * projection->units);
    return (uint4)(convert_uint3(light + 0.499f * (2.0f * chance.z + 1.0f)), (uint)y * projection->size.x + (uint)x);
}

// A GPU makes one request of the atomic additions that neighbouring items make to neighbouring words.
// So the items of a group trade their points, and three of them add the three colours of each.
GROUP_KERNEL void splat_add(global const float4 *points, global const uchar8 *marks, uint count, uint per_group, const Projection projection,
                      global uint *copies, uint copy_count) {
    local uint lights[4 * GROUP];
    // Additions to one pixel wait for each other, so groups take turns among several copies of the picture.
    global uint *sums = copies + (size_t)(get_group_id(0) % copy_count) * 4 * projection.size.x * projection.size.y;
    const uint me = get_local_id(0), first = get_group_id(0) * per_group;
    for (uint start = first; start < min(first + per_group, count); start += GROUP) {
        const uint i = start + me;
        vstore4(i < count ? light_of(points[i], marks[i].lo, i, &projection) : (uint4)(0), me, lights);
        group_barrier();
        for (uint turn = 0; turn < 3; turn++) {
            const uint point = (turn * GROUP + me) / 3, channel = (turn * GROUP + me) % 3, light = lights[4 * point + channel];
            if (light) atomic_add(sums + 4 * lights[4 * point + 3] + channel, light);
        }
        group_barrier();
    }
}

// Packs each pixel's sums as three bytes and a shared exponent, and clears them for the next picture.
kernel void splat_finish(global uint4 *sums, uint count, uint copy_count, global uchar4 *pixels) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    uint3 sum = 0;
    for (uint at = i; at < count * copy_count; at += count) {
        const uint3 part = sums[at].xyz;
        if (part.x | part.y | part.z) sums[at] = 0;
        sum += part;
    }
    const uint shift = 24 - clz(sum.x | sum.y | sum.z | 255u);
    pixels[i] = (uchar4)(convert_uchar3(sum >> shift), (uchar)shift);
}
