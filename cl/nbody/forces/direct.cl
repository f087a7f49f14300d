// Direct summation. A work-group takes one block of targets and one slice of the sources, and adds
// what it finds to that slice's row of `pulls`. Slices fill the device when there are few blocks.
#include "nbody/real.cl"
#include "nbody/forces/newton.cl"

typedef struct {
    uint count;       // of targets
    uint blocks;      // of targets
    uint first, end;  // the sources of this launch
    uint span;        // sources in a slice
} SourceRange;

static inline uint2 my_sources(const SourceRange *range) {
    const uint first = range->first + get_group_id(0) / range->blocks * range->span;
    return (uint2)(first, min(first + range->span, range->end));
}

static inline void deliver(global Real4 *pulls, const SourceRange *range, uint target, Real3 pull) {
    global Real4 *place = pulls + get_group_id(0) / range->blocks * range->count + target;
    if (target < range->count) *place = (Real4)(pull, 0) + (range->first > 0 ? *place : (Real4)(0));
}

#if FOR_CPU

#if DOUBLE
typedef double16 Reals;
#define inverse_roots(x) (1.0 / sqrt(x))
#define lanes_where convert_long16
#else
typedef float16 Reals;
#define inverse_roots lanes_rsqrt
#define lanes_where
#endif

GROUP_KERNEL void direct_sum(global const Real4 *restrict position_mass, const SourceRange range, Real soft2,
                             global Real4 *restrict pulls) {
    const uint base = get_group_id(0) % range.blocks * PER_ITEM;
    Real lanes[3][PER_ITEM];
    for (uint k = 0; k < PER_ITEM; k++) {
        const Real4 body = position_mass[min(base + k, range.count - 1)];
        lanes[0][k] = body.x, lanes[1][k] = body.y, lanes[2][k] = body.z;
    }
    const Reals x = vload16(0, lanes[0]), y = vload16(0, lanes[1]), z = vload16(0, lanes[2]);
    const uint16 target = base + LANE_INDICES;
    const uint2 sources = my_sources(&range);

    Reals sum_x = 0, sum_y = 0, sum_z = 0;
    // Summing tile by tile keeps rounding errors small.
    for (uint tile = sources.x; tile < sources.y; tile += 64) {
        Reals ax = 0, ay = 0, az = 0;
        const uint end = min(tile + 64, sources.y);
#pragma unroll 4
        for (uint j = tile; j < end; j++)
            PULL(Reals, inverse_roots, position_mass[j], x, y, z, lanes_where(target == j), soft2, ax, ay, az);
        sum_x += ax, sum_y += ay, sum_z += az;
    }
    vstore16(sum_x, 0, lanes[0]), vstore16(sum_y, 0, lanes[1]), vstore16(sum_z, 0, lanes[2]);
    for (uint k = 0; k < PER_ITEM; k++) deliver(pulls, &range, base + k, (Real3)(lanes[0][k], lanes[1][k], lanes[2][k]));
}

#else

// A GPU reads a tile of sources into local memory, and each item uses every source for several
// targets.
#define UNROLLED (GROUP < 16 ? GROUP : 16)

GROUP_KERNEL void direct_sum(global const Real4 *restrict position_mass, const SourceRange range, Real soft2,
                             global Real4 *restrict pulls) {
    local Real4 tile[GROUP];
    const uint base = get_group_id(0) % range.blocks * (PER_ITEM * GROUP) + get_local_id(0);
    Real3 at[PER_ITEM], sum[PER_ITEM];
    FOR_MY_TARGETS(k) {
        at[k] = position_mass[min(base + k * GROUP, range.count - 1)].xyz;
        sum[k] = 0;
    }
    const uint2 sources = my_sources(&range);
    for (uint first = sources.x; first < sources.y; first += GROUP) {
        const uint mine = first + get_local_id(0);
        tile[get_local_id(0)] = mine < sources.y ? position_mass[mine] : (Real4)(0);
        group_barrier();
        Real ax[PER_ITEM], ay[PER_ITEM], az[PER_ITEM];
        FOR_MY_TARGETS(k) ax[k] = ay[k] = az[k] = 0;
        const uint filled = base < range.count ? min((uint)GROUP, sources.y - first) : 0;
        for (uint run = 0; run < filled; run += UNROLLED) {
#pragma unroll
            for (uint step = 0; step < UNROLLED; step++) {
                const Real4 source = tile[run + step];
                FOR_MY_TARGETS(k) PULL(Real, inverse_root, source, at[k].x, at[k].y, at[k].z,
                                       (first + run + step == base + k * GROUP), soft2, ax[k], ay[k], az[k]);
            }
        }
        FOR_MY_TARGETS(k) sum[k] += (Real3)(ax[k], ay[k], az[k]);
        group_barrier();
    }
    FOR_MY_TARGETS(k) deliver(pulls, &range, base + k * GROUP, sum[k]);
}

#endif

// Adds up the rows, in a fixed order.
kernel void direct_collect(global const Real4 *pulls, uint count, uint rows, Real g, global Real4 *field) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    Real4 sum = 0;
    for (uint row = 0; row < rows; row++) sum += pulls[row * count + i];
    if (POTENTIAL) field[i].w = -g * sum.x;
    else field[i] = g * sum;
}
