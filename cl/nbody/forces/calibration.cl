// Holding the tree to the accuracy that was asked for, whatever the arrangement of the bodies.
//
// How the errors of many nodes add up depends on that arrangement: in a disc or a sheet they lean one way,
// and the pulls themselves may cancel. So with each walk a few bodies' pulls are also summed directly, and
// the walk's tolerance is tightened or relaxed a little, until half of them miss by more than the goal.
//
// In a box, errors are held to a part of the typical acceleration and not of each body's own, which may be 0.
#include "lib/random.cl"
#include "nbody/forces/near_field.cl"
#include "nbody/forces/tolerance.cl"
#include "nbody/tree.cl"

#define SAMPLES 32
// The tolerance is halved `tightening` times, which is at most this.
#define TIGHTEST 6.0f
// What one walk adds to that if every sample misses. More would make the tolerance wander.
#define GAIN 0.1f
// Where pulls cancel, as along a line, a few errors are far larger than the rest. A sample that misses by
// this many times the goal counts as WEIGHT misses, which keeps such bodies rare. In a box the same goes for
// the bodies in the cores of halos, whose pulls are far above the typical one.
#define OUTLIER (PERIODIC ? 7.0f : 25.0f)
#define WEIGHT (PERIODIC ? 120 : 40)

// Where the ranks share the samples, each leaves zeros in those of the others, and the host adds them up.
typedef struct {
    float4 position, residual;
    float4 last;  // its field before the walk
} Sample;

// What the walk found for a sample, and the sum of its pulls. That sum's w is the sum of their sizes.
typedef struct {
    float4 found, exact;
} Comparison;

#define NOT_HERE 0xffffffffu

// Notes the samples' last accelerations, which the walk is about to replace. This rank has those from `own.x` to `own.y`, which
// are one body from each of as many equal stretches of the tree's order. The choice changes as the bodies move.
kernel void calibration_choose(global const float4 *sorted, global const float4 *residuals, global const uint *order, uint count, uint2 own,
                               uint draw, global const Real4 *field, global uint *bodies, global Sample *samples) {
    const uint k = get_global_id(0);
    if (k >= SAMPLES) return;
    bodies[k] = NOT_HERE, samples[k].position = samples[k].residual = samples[k].last = 0.0f;
    if (k < own.x || k >= own.y) return;
    const uint bits = random_bits((uint4)(k, as_uint3(sorted[count / 2].xyz)), (uint2)(draw, 0)).x;
    const uint place = ((k - own.x) * (ulong)count + bits % count) / (own.y - own.x);
    bodies[k] = order[place], samples[k].position = sorted[place], samples[k].last = convert_float4(field[order[place]]);
    if (HAS_RESIDUALS) samples[k].residual = residuals[place];
}

// Moves the typical acceleration's logarithm this `part` of the way to the mean of the samples'.
kernel void calibration_find_typical(global const Sample *samples, float part, global Calibration *calibration) {
    if (get_global_id(0) > 0) return;
    float sum = 0.0f;
    for (uint k = 0; k < SAMPLES; k++) sum += log2(allowed_error(samples[k].last.xyz, 1.0f));
    calibration->log_typical += part * (sum / SAMPLES - calibration->log_typical);
}

// Each item sums one slice of the bodies for LANES of the samples. w is the sum of the pulls' sizes.
kernel void calibration_sum(global const float4 *restrict sorted, global const float4 *restrict residuals, uint count,
                            global const Sample *restrict samples, uint slices, float shared_soft2, global float4 *restrict sums) {
    const uint slice = get_global_id(0) / (SAMPLES / LANES), first = get_global_id(0) % (SAMPLES / LANES) * LANES;
    if (slice >= slices) return;
    LaneArray x, y, z, rest_x, rest_y, rest_z, softness;
    FOR_EACH_LANE(lane) {
        const float4 residual = samples[first + lane].residual;
        const float3 p = samples[first + lane].position.xyz, rest = RESIDUAL(&residual, 0);
        x.each[lane] = p.x, y.each[lane] = p.y, z.each[lane] = p.z;
        rest_x.each[lane] = rest.x, rest_y.each[lane] = rest.y, rest_z.each[lane] = rest.z;
        softness.each[lane] = SOFTNESS_IN(&residual, 0);
    }
    const Places at = {{x.all, y.all, z.all}, {rest_x.all, rest_y.all, rest_z.all}, softness.all};
    Lanes3 pull = lanes_zero();
    Lanes gross = 0.0f;
    const uint end = (slice + 1) * (ulong)count / slices;
#pragma unroll 8
    for (uint j = slice * (ulong)count / slices; j < end; j++) {
        const Lanes3 apart = offset_to(at, sorted[j].xyz, RESIDUAL(residuals, j));
        const Lanes3 d = {NEAREST(Lanes, apart.x), NEAREST(Lanes, apart.y), NEAREST(Lanes, apart.z)};
        const Lanes soft2 = PAIR_SOFT2(Lanes, shared_soft2, at.softness, SOFTNESS_IN(residuals, j)), r2 = softened_square(d, soft2);
        LAW(Lanes, lanes_rsqrt, lanes_any, sorted[j].w, r2, soft2);
        lanes_accumulate(&pull, strength, d);
        gross += r2 > ADDED_TO_R2(soft2) ? strength * (r2 * inverse) : (Lanes)(0.0f);
    }
    FOR_EACH_LANE(lane) sums[(first + lane) * slices + slice] = (float4)(lane_of3(pull, lane), lane_of(gross, lane));
}

// One group for each sample.
GROUP_KERNEL void calibration_total(global const float4 *sums, uint slices, global const uint *bodies, global const Real4 *field,
                                    global Comparison *comparisons) {
    local float4 scratch[GROUP];
    const uint sample = get_group_id(0), me = get_local_id(0);
    float4 exact = 0.0f;
    for (uint slice = me; slice < slices; slice += GROUP) exact += sums[sample * slices + slice];
    scratch[me] = exact;
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        group_barrier();
        if (me < reach) scratch[me] += scratch[me + reach];
    }
    if (me > 0) return;
    comparisons[sample].found = bodies[sample] == NOT_HERE ? (float4)(0.0f) : convert_float4(field[bodies[sample]]);
    comparisons[sample].exact = scratch[0];
}

// A sample counts as 1 or WEIGHT if the walk's pull is farther out than the `goal` and than rounding, and otherwise as -1.
GROUP_KERNEL void calibration_adjust(global const Sample *samples, global const Comparison *comparisons, float g, float goal,
                                     global Calibration *calibration) {
    local int misses[SAMPLES];
    for (uint k = get_local_id(0); k < SAMPLES; k += GROUP) {
        const float miss = length(comparisons[k].found.xyz - g * comparisons[k].exact.xyz), rounding = 0x1p-21f * g * comparisons[k].exact.w;
        const float allowed = goal * (PERIODIC ? exp2(calibration->log_typical) : length(samples[k].last.xyz));
        misses[k] = miss <= at_least(allowed, rounding) ? -1 : miss > at_least(OUTLIER * allowed, rounding) ? WEIGHT : 1;
    }
    group_barrier();
    if (get_local_id(0) > 0) return;
    int excess = 0;
    for (uint k = 0; k < SAMPLES; k++) excess += misses[k];
    calibration->tightening = at_most(at_least(calibration->tightening + excess * (GAIN / SAMPLES), 0.0f), TIGHTEST);
}
