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

// One body from each of SAMPLES equal stretches of the tree's order. The choice changes as the bodies move.
static inline uint sampled(uint sample, global const float4 *sorted, uint count, uint draw) {
    const uint bits = random_bits((uint4)(sample, as_uint3(sorted[count / 2].xyz)), (uint2)(draw, 0)).x;
    return (sample * (ulong)count + bits % count) / SAMPLES;
}

// Notes the samples' last accelerations, which the walk is about to replace.
kernel void calibration_choose(global const float4 *sorted, global const uint *order, uint count, uint draw,
                               global const Real4 *field, global uint *samples, global float4 *last) {
    const uint sample = get_global_id(0);
    if (sample >= SAMPLES) return;
    samples[sample] = sampled(sample, sorted, count, draw);
    last[sample] = convert_float4(field[order[samples[sample]]]);
}

// Moves the typical acceleration's logarithm this `part` of the way to the mean of the samples'.
kernel void calibration_find_typical(global const float4 *last, float part, global Calibration *calibration) {
    if (get_global_id(0) > 0) return;
    float sum = 0.0f;
    for (uint sample = 0; sample < SAMPLES; sample++) sum += log2(allowed_error(last[sample].xyz, 1.0f));
    calibration->log_typical += part * (sum / SAMPLES - calibration->log_typical);
}

// Each item sums one slice of the bodies for LANES of the samples. w is the sum of the pulls' sizes.
kernel void calibration_sum(global const float4 *restrict sorted, global const float4 *restrict residuals, uint count,
                            global const uint *restrict samples, uint slices, float shared_soft2, global float4 *restrict sums) {
    const uint slice = get_global_id(0) / (SAMPLES / LANES), first = get_global_id(0) % (SAMPLES / LANES) * LANES;
    if (slice >= slices) return;
    LaneArray x, y, z, rest_x, rest_y, rest_z, softness;
    FOR_EACH_LANE(lane) {
        const float3 p = sorted[samples[first + lane]].xyz, rest = RESIDUAL(residuals, samples[first + lane]);
        x.each[lane] = p.x, y.each[lane] = p.y, z.each[lane] = p.z;
        rest_x.each[lane] = rest.x, rest_y.each[lane] = rest.y, rest_z.each[lane] = rest.z;
        softness.each[lane] = SOFTNESS_IN(residuals, samples[first + lane]);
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

// One group for each sample. It leaves 1 or WEIGHT in `misses` if the walk's pull is farther out than the
// `goal` and than rounding, and otherwise -1.
GROUP_KERNEL void calibration_compare(global const float4 *sums, uint slices, global const uint *samples, global const uint *order,
                                      global const float4 *last, global const Real4 *field, float g, float goal,
                                      global const Calibration *calibration, global int *misses) {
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
    const float miss = length(convert_float3(field[order[samples[sample]]].xyz) - g * scratch[0].xyz);
    const float allowed = goal * (PERIODIC ? exp2(calibration->log_typical) : length(last[sample].xyz)), rounding = 0x1p-21f * g * scratch[0].w;
    misses[sample] = miss <= at_least(allowed, rounding) ? -1 : miss > at_least(OUTLIER * allowed, rounding) ? WEIGHT : 1;
}

kernel void calibration_adjust(global const int *misses, global Calibration *calibration) {
    if (get_global_id(0) > 0) return;
    int excess = 0;
    for (uint sample = 0; sample < SAMPLES; sample++) excess += misses[sample];
    calibration->tightening = at_most(at_least(calibration->tightening + excess * (GAIN / SAMPLES), 0.0f), TIGHTEST);
}
