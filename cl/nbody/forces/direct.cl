// Direct summation. A work-group takes one block of targets and one slice of the sources, and adds
// what it finds to that slice's row of `pulls`. Slices fill the device when there are few blocks.
// With ONLY_DUE, `places` lists the `selected` targets. The sources may be the targets, or the bodies of another rank.
#include "nbody/due.cl"
#include "nbody/forces/newton.cl"

typedef struct {
    uint count;       // of targets
    uint blocks;      // of targets
    uint first, end;  // the sources of this launch
    uint span;        // sources in a slice
    uint apart;       // added to a source's index, it keeps another rank's from being taken for a target
} SourceRange;

static inline uint2 my_sources(const SourceRange *range) {
    const uint first = range->first + get_group_id(0) / range->blocks * range->span;
    return (uint2)(first, min(first + range->span, range->end));
}

static inline void deliver(global Real4 *pulls, const SourceRange *range, uint target, Real3 pull) {
    global Real4 *place = pulls + get_group_id(0) / range->blocks * range->count + target;
    if (target < range->count) *place = (Real4)(pull, 0) + (range->first + range->apart > 0 ? *place : (Real4)(0));
}

#define SUM_ARGUMENTS                                                                                                    \
    global const Real4 *restrict position_mass, global const Real *restrict softenings, global const uint *places,       \
        global const uint *selected, global const Real4 *restrict source_bodies, global const Real *restrict source_softenings, \
        const SourceRange range, Real soft2, global Real4 *restrict pulls
#define TARGET_COUNT (ONLY_DUE ? *selected : range.count)
// The body that a target is, or for one past the last, that last.
#define BODY_OF(target) (ONLY_DUE ? places[min(target, *selected - 1)] : min(target, range.count - 1))

#if FOR_CPU

#if DOUBLE
typedef double16 Reals;
#define inverse_roots(x) (1.0 / sqrt(x))
#define lanes_where convert_long16
#define is_in_any(comparison) true
#else
typedef float16 Reals;
#define inverse_roots lanes_rsqrt
#define lanes_where
#define is_in_any lanes_any
#endif

GROUP_KERNEL void direct_sum(SUM_ARGUMENTS) {
    const uint base = get_group_id(0) % range.blocks * PER_ITEM;
    if (base >= TARGET_COUNT) return;
    Real lanes[4][PER_ITEM];
    for (uint k = 0; k < PER_ITEM; k++) {
        const Real4 body = position_mass[BODY_OF(base + k)];
        lanes[0][k] = body.x, lanes[1][k] = body.y, lanes[2][k] = body.z, lanes[3][k] = SOFTNESS(softenings, BODY_OF(base + k));
    }
    const Reals x = vload16(0, lanes[0]), y = vload16(0, lanes[1]), z = vload16(0, lanes[2]), softness = vload16(0, lanes[3]);
    const uint16 target = base + LANE_INDICES;
    const uint2 sources = my_sources(&range);

    Reals sum_x = 0, sum_y = 0, sum_z = 0;
    // Summing tile by tile keeps rounding errors small.
    for (uint tile = sources.x; tile < sources.y; tile += 64) {
        Reals ax = 0, ay = 0, az = 0;
        const uint end = min(tile + 64, sources.y);
#pragma unroll 4
        for (uint j = tile; j < end; j++) {
            const Reals pair_soft2 = PAIR_SOFT2(Reals, soft2, softness, SOFTNESS(source_softenings, j));
            PULL(Reals, inverse_roots, is_in_any, source_bodies[j], x, y, z, lanes_where(target == j + range.apart), pair_soft2, ax, ay, az);
        }
        sum_x += ax, sum_y += ay, sum_z += az;
    }
    vstore16(sum_x, 0, lanes[0]), vstore16(sum_y, 0, lanes[1]), vstore16(sum_z, 0, lanes[2]);
    for (uint k = 0; k < PER_ITEM; k++) deliver(pulls, &range, base + k, (Real3)(lanes[0][k], lanes[1][k], lanes[2][k]));
}

#else

// A GPU reads a tile of sources into local memory, and each item uses every source for several
// targets.
#define UNROLLED (GROUP < 16 ? GROUP : 16)

GROUP_KERNEL void direct_sum(SUM_ARGUMENTS) {
    local Real4 tile[GROUP];
    local Real tile_softness[OWN_SOFTENING ? GROUP : 1];
    if (ONLY_DUE && get_group_id(0) % range.blocks * (PER_ITEM * GROUP) >= *selected) return;
    const uint base = get_group_id(0) % range.blocks * (PER_ITEM * GROUP) + get_local_id(0);
    Real3 at[PER_ITEM], sum[PER_ITEM];
    Real softness[PER_ITEM];
    FOR_MY_TARGETS(k) {
        at[k] = position_mass[BODY_OF(base + k * GROUP)].xyz;
        softness[k] = SOFTNESS(softenings, BODY_OF(base + k * GROUP));
        sum[k] = 0;
    }
    const uint2 sources = my_sources(&range);
    for (uint first = sources.x; first < sources.y; first += GROUP) {
        const uint mine = first + get_local_id(0);
        tile[get_local_id(0)] = mine < sources.y ? source_bodies[mine] : (Real4)(0);
        if (OWN_SOFTENING) tile_softness[get_local_id(0)] = softness_of(source_softenings[min(mine, sources.y - 1)]);
        group_barrier();
        Real ax[PER_ITEM], ay[PER_ITEM], az[PER_ITEM];
        FOR_MY_TARGETS(k) ax[k] = ay[k] = az[k] = 0;
        const uint filled = base < TARGET_COUNT ? min((uint)GROUP, sources.y - first) : 0;
        for (uint run = 0; run < filled; run += UNROLLED) {
#pragma unroll
            for (uint step = 0; step < UNROLLED; step++) {
                const Real4 source = tile[run + step];
                FOR_MY_TARGETS(k) {
                    const Real pair_soft2 = PAIR_SOFT2(Real, soft2, softness[k], tile_softness[OWN_SOFTENING ? run + step : 0]);
                    PULL(Real, inverse_root, IS_TRUE, source, at[k].x, at[k].y, at[k].z, (range.apart + first + run + step == base + k * GROUP),
                         pair_soft2, ax[k], ay[k], az[k]);
                }
            }
        }
        FOR_MY_TARGETS(k) sum[k] += (Real3)(ax[k], ay[k], az[k]);
        group_barrier();
    }
    FOR_MY_TARGETS(k) deliver(pulls, &range, base + k * GROUP, sum[k]);
}

#endif

// Adds up the rows, in a fixed order.
kernel void direct_collect(global const Real4 *pulls, global const uint *places, global const uint *selected, uint count, uint rows,
                           Real g, global Real4 *field) {
    const uint i = get_global_id(0);
    if (i >= (ONLY_DUE ? *selected : count)) return;
    Real4 sum = 0;
    for (uint row = 0; row < rows; row++) sum += pulls[row * count + i];
    if (POTENTIAL) field[i].w = -g * sum.x;
    else field[ONLY_DUE ? places[i] : i] = g * sum;
}
