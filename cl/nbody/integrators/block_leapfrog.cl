// Kick-drift-kick leapfrog in which each body's step is the longest one halved some number of times, its level.
//
// The device keeps the schedule, so the host submits rounds without knowing which bodies are due in them. In each,
// all the bodies drift to the end of the shortest step, and those whose steps end there are given forces and kicked.
// A box's long-range force kicks only at the ends of the longest step.
//
// In an expanding box time is the logarithm of the scale factor. Within a longest step, a velocity is the canonical
// momentum over the scale factor at its start, so at either end it is the peculiar velocity.
#include "lib/reduce.cl"
#include "nbody/box.cl"
#include "nbody/due.cl"

#define LEVELS 24
#define TICKS (1u << (LEVELS - 1))
#define NOBODY_IS_DUE 255u
#define CENSUS 61

// One longest step.
typedef struct {
    Real start, length;  // where it starts in the device's time, and how long it is
    Real hubble, omega_matter, omega_lambda;  // as they are at its start
    Real scale_factor;                        // likewise
    Real softening;                           // if no body has its own
    Real accuracy;
} Span;

typedef struct {
    uint now;      // in TICKS of the longest step
    uint deepest;  // the deepest level that any body is at
    Real time_factor;  // a step's length over sqrt(softening / acceleration), in longest steps
    Real fading;       // what turns a velocity into a peculiar one now
    Real drifted[LEVELS], drift[LEVELS];    // the factors of a drift from the start of each level's step, to the last round and to now
    Real closing[LEVELS], opening[LEVELS];  // those of the half kicks that end and begin now
    uint census[LEVELS];  // how many of every CENSUS-th body are at each level
} Schedule;

// The scale factor over that at the start, and 1 over Hubble's parameter, at a part of the way.
static inline Real2 expansion_at(const Span *span, Real part) {
    if (!COMOVING) return 1;
    const Real a = exp(part * span->length), curvature = 1 - span->omega_matter - span->omega_lambda;
    return (Real2)(a, 1 / (span->hubble * sqrt((span->omega_matter / a + curvature) / (a * a) + span->omega_lambda)));
}

// The factors of a drift and of a kick over some ticks, by Gauss's rule with two points.
static inline Real2 integrals(const Span *span, Real first, Real ticks) {
    const Real middle = (first + ticks / 2) / TICKS, width = ticks / TICKS;
    if (!COMOVING) return width * span->length;
    Real2 sum = 0;
    for (int side = -1; side <= 1; side += 2) {
        const Real2 at = expansion_at(span, middle + side * width * 0.28867513f);
        sum += at.y * (Real2)(1 / (at.x * at.x), 1 / (at.x * span->scale_factor)) / span->scale_factor;
    }
    return sum * (width * span->length / 2);
}

// Moves on to the end of the shortest step. Unless the round `is_last`, it stops short of the longest one's end.
// A round that `is_first` moves nowhere.
kernel void block_leapfrog_schedule(Span span, uint is_first, uint is_last, global Schedule *schedule, global Due *due) {
    if (get_global_id(0) > 0) return;
    const uint before = is_first ? 0 : schedule->now, now = is_first ? 0 : before + (TICKS >> schedule->deepest);
    due->level = NOBODY_IS_DUE;
    if (now == TICKS && !is_last) return;
    due->level = now % TICKS == 0 ? 0 : LEVELS - 1 - (31 - clz(now & -now));
    due->time = span.start + span.length * now / TICKS;
    const Real2 expansion = expansion_at(&span, (Real)now / TICKS);
    const Real a = span.scale_factor * expansion.x;
    schedule->time_factor = sqrt(2 * span.accuracy * a * a * a) / (expansion.y * span.length), schedule->fading = 1 / expansion.x;
    for (uint level = 0; level < LEVELS; level++) {
        const uint step = TICKS >> level, since = before % step;
        const Real half_step = (Real)step / 2;
        schedule->drifted[level] = since > 0 ? schedule->drift[level] : 0;
        schedule->drift[level] = integrals(&span, before - since, since + now - before).x;
        schedule->closing[level] = integrals(&span, now - half_step, half_step).y;
        schedule->opening[level] = integrals(&span, now, half_step).y;
        if (level >= due->level) schedule->census[level] = 0;
    }
    schedule->now = now, schedule->deepest = 0;
}

// A body goes back to where its step began and drifts on from there, so that short drifts are not lost in rounding.
kernel void block_leapfrog_drift(global const Schedule *schedule, DUE_ARGUMENTS, uint count, global const Real4 *velocity,
                                 global Real4 *position_mass) {
    const uint i = get_global_id(0);
    if (i >= count || due->level == NOBODY_IS_DUE) return;
    const Real3 v = velocity[i].xyz, began = position_mass[i].xyz - schedule->drifted[levels[i]] * v;
    position_mass[i] = (Real4)(began + schedule->drift[levels[i]] * v, position_mass[i].w);
}

// The level at which a step is no longer than sqrt(2 accuracy softening / acceleration) (Power et al., MNRAS 338, 2003).
static inline uint wanted_level(Real3 acceleration, Real softening, Real time_factor) {
    const Real3 rates2 = acceleration / (softening * time_factor * time_factor);
    const float steps4 = inner(rates2, rates2);
    return steps4 > 1.0f ? min((as_uint(steps4) >> 23) - 127 + 4, 4u * LEVELS - 1) / 4 : 0;
}

// Closes the steps that end now, and opens the next. With SHARED_STEP, every body stays at level 0.
kernel void block_leapfrog_kick(Span span, global Schedule *schedule, global uchar *levels, global const Due *due, uint count,
                                global const Real4 *position_mass, global const Real *softenings, global const Real4 *field,
                                global const Real4 *long_range, global Real4 *velocity, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= count || levels[i] < due->level) return;
    const Real3 slow = PERIODIC ? long_range[i].xyz : (Real3)(0), quick = field[i].xyz - slow;
    const bool closes = schedule->now > 0, opens = schedule->now < TICKS;
    Real kick = closes ? schedule->closing[levels[i]] : 0;
    if (opens) {
        const uint wanted = SHARED_STEP ? 0 : wanted_level(field[i].xyz, OWN_SOFTENING ? softenings[i] : span.softening, schedule->time_factor);
        const uint level = max(wanted, due->level);
        levels[i] = level, kick += schedule->opening[level];
        if (i % CENSUS == 0) atomic_inc(schedule->census + level);
        if (level > 0) atomic_max(&schedule->deepest, level);
    }
    const Real long_kick = !closes ? schedule->opening[0] : !opens ? schedule->closing[0] : 0;
    const Real3 v = (velocity[i].xyz + (kick * quick + long_kick * slow)) * (opens ? 1 : schedule->fading);
    velocity[i] = (Real4)(v, velocity[i].w);
    require(is_finite(v) && is_finite(position_mass[i].xyz), fault);
}

GROUP_KERNEL void block_leapfrog_kinetic(global const Real4 *position_mass, global const Real4 *velocity, uint count, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sum = NO_SUM;
    FOR_MY_SHARE(i, count) sum = compensated_add(sum, position_mass[i].w * inner(velocity[i].xyz, velocity[i].xyz) / 2);
    reduce_put(partials, 0, sum, false, scratch);
}
