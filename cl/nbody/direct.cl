// Direct summation. A work-group takes one block of targets and one slice of the sources, and adds
// what it finds to that slice's row of `pulls`. Slices fill the device when there are few blocks.
#include "nbody/pull.cl"

typedef struct {
    uint count;         // of targets
    uint blocks;        // of targets
    uint first, end;    // the sources of this launch
    uint span;          // sources in a slice
    float soft2;
} Sweep;

static inline uint2 my_sources(const Sweep *sweep) {
    const uint first = sweep->first + get_group_id(0) / sweep->blocks * sweep->span;
    return (uint2)(first, min(first + sweep->span, sweep->end));
}

static inline void deliver(global float4 *pulls, const Sweep *sweep, uint target, float3 pull) {
    global float4 *place = pulls + get_group_id(0) / sweep->blocks * sweep->count + target;
    if (target < sweep->count) *place = (float4)(pull, 0.0f) + (sweep->first > 0 ? *place : (float4)(0.0f));
}

#if FOR_CPU

// A CPU keeps one target in each lane of a vector, and needs no local memory.
static inline float16 inverse_root(float16 x) {
#if defined(__AVX512F__)
    const float16 y = __builtin_ia32_rsqrt14ps512_mask(x, x, -1);
#elif defined(__AVX__)
    const float16 y = (float16)((float8)__builtin_ia32_rsqrtps256(x.lo), (float8)__builtin_ia32_rsqrtps256(x.hi));
#else
    return rsqrt(x);
#endif
#if defined(__AVX__)
    // One step of Newton's method takes the estimate to full precision.
    return y * (1.5f - (0.5f * x) * (y * y));
#endif
}

GROUP_KERNEL void direct_sum(global const float4 *restrict bodies, const Sweep sweep, global float4 *restrict pulls) {
    const uint base = get_group_id(0) % sweep.blocks * PER_ITEM;
    float lanes[3][PER_ITEM];
    for (uint k = 0; k < PER_ITEM; k++) {
        const float4 body = bodies[min(base + k, sweep.count - 1)];
        lanes[0][k] = body.x, lanes[1][k] = body.y, lanes[2][k] = body.z;
    }
    const float16 x = vload16(0, lanes[0]), y = vload16(0, lanes[1]), z = vload16(0, lanes[2]);
    const uint16 target = base + (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const uint2 sources = my_sources(&sweep);

    float16 sum_x = 0.0f, sum_y = 0.0f, sum_z = 0.0f;
    // Summing tile by tile keeps rounding errors small.
    for (uint tile = sources.x; tile < sources.y; tile += 256) {
        float16 ax = 0.0f, ay = 0.0f, az = 0.0f;
        const uint end = min(tile + 256, sources.y);
#pragma unroll 4
        for (uint j = tile; j < end; j++) PULL(float16, inverse_root, bodies[j], x, y, z, (target == j), sweep.soft2, ax, ay, az);
        sum_x += ax, sum_y += ay, sum_z += az;
    }
    vstore16(sum_x, 0, lanes[0]), vstore16(sum_y, 0, lanes[1]), vstore16(sum_z, 0, lanes[2]);
    for (uint k = 0; k < PER_ITEM; k++) deliver(pulls, &sweep, base + k, (float3)(lanes[0][k], lanes[1][k], lanes[2][k]));
}

#else

// A GPU reads a tile of sources into local memory, and each item uses every source for several
// targets.
#define UNROLLED (GROUP < 16 ? GROUP : 16)
#define FOR_MY_TARGETS(k) _Pragma("unroll") for (uint k = 0; k < PER_ITEM; k++)

GROUP_KERNEL void direct_sum(global const float4 *restrict bodies, const Sweep sweep, global float4 *restrict pulls) {
    local float4 tile[GROUP];
    const uint base = get_group_id(0) % sweep.blocks * (PER_ITEM * GROUP) + get_local_id(0);
    float3 at[PER_ITEM], sum[PER_ITEM];
    FOR_MY_TARGETS(k) {
        at[k] = bodies[min(base + k * GROUP, sweep.count - 1)].xyz;
        sum[k] = 0.0f;
    }
    const uint2 sources = my_sources(&sweep);
    for (uint first = sources.x; first < sources.y; first += GROUP) {
        const uint mine = first + get_local_id(0);
        tile[get_local_id(0)] = mine < sources.y ? bodies[mine] : (float4)(0.0f);
        group_barrier();
        float ax[PER_ITEM], ay[PER_ITEM], az[PER_ITEM];
        FOR_MY_TARGETS(k) ax[k] = ay[k] = az[k] = 0.0f;
        const uint filled = base < sweep.count ? min((uint)GROUP, sources.y - first) : 0;
        for (uint run = 0; run < filled; run += UNROLLED) {
#pragma unroll
            for (uint step = 0; step < UNROLLED; step++) {
                const float4 source = tile[run + step];
                FOR_MY_TARGETS(k) PULL(float, quick_rsqrt, source, at[k].x, at[k].y, at[k].z,
                                       (first + run + step == base + k * GROUP), sweep.soft2, ax[k], ay[k], az[k]);
            }
        }
        FOR_MY_TARGETS(k) sum[k] += (float3)(ax[k], ay[k], az[k]);
        group_barrier();
    }
    FOR_MY_TARGETS(k) deliver(pulls, &sweep, base + k * GROUP, sum[k]);
}

#endif

// Adds up the slices, in a fixed order.
kernel void direct_collect(global const float4 *pulls, uint count, uint slices, float g, global float4 *field) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    float4 sum = 0.0f;
    for (uint s = 0; s < slices; s++) sum += pulls[s * count + i];
    if (POTENTIAL) field[i].w = -g * sum.x;
    else field[i] = g * sum;
}
