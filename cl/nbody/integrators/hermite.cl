// The fourth-order Hermite scheme of Makino and Aarseth (PASJ 44, 1992), with one adaptive step for
// all bodies. The state is leapfrog's, and `jerk`, whose w is the square of the fastest rate at
// which the body orbits or passes another.
#include "nbody/forces/inline.cl"

typedef struct {
    Real2 pause, end;  // times, each as the sum of two numbers
    Real longest;      // sub-interval
    Real fraction;     // of the shortest time scale that a sub-interval may last
} StepLimits;

typedef struct {
    Real2 time;
    Real dt, padding;
    ulong intervals;
    ulong is_paused;
} Timer;

// The leading arguments of every kernel here, and the same passed on.
#define HERMITE_ARGUMENTS                                                                                            \
    FORCE_ARGUMENTS, global Real4 *position_mass, global Real4 *velocity, global Real4 *field, global Real4 *jerk,   \
        global Real4 *predicted_position_mass, global Real4 *predicted_velocity, uint count, global Timer *timer,    \
        const StepLimits limits, global uint *fault
#define HERMITE FORCES, position_mass, velocity, field, jerk, predicted_position_mass, predicted_velocity, count, timer, limits, fault

static inline Real time_until(Real2 then, Real2 now) { return (then.x - now.x) + (then.y - now.y); }

// Chooses the next sub-interval and moves the clock by it. The first of a stride is always taken.
static inline void tick(HERMITE_ARGUMENTS, bool is_first) {
    Real rate2 = 0;
    for (uint i = 0; i < count; i++) rate2 = larger(jerk[i].w, rate2);
    const Real2 now = timer->time;
    Real dt = rate2 * limits.longest * limits.longest > limits.fraction * limits.fraction
                  ? limits.fraction * inverse_root(rate2) : limits.longest;
    // A sub-interval this short means that two points have met, and counts as a blow-up.
    require(dt == limits.longest || dt > (DOUBLE ? 0x1p-56f : 0x1p-32f) * (1 + now.x), fault);
    if (!is_first && time_until(limits.pause, now) <= 2e-13f * now.x) {
        timer->is_paused = true;
        return;
    }
    const Real left = time_until(limits.end, now);
    const Real sum = now.x + dt, added = sum - now.x;
    const Real rest = (now.x - (sum - added)) + (dt - added) + now.y, high = sum + rest;
    timer->time = dt < left ? (Real2)(high, rest - (high - sum)) : limits.end;
    timer->dt = dt < left ? dt : left;
    timer->is_paused = timer->dt == 0;
    timer->intervals++;
}

static inline void predict(HERMITE_ARGUMENTS, uint i) {
    const Real dt = timer->dt;
    const Real3 v = velocity[i].xyz, a = field[i].xyz, j = jerk[i].xyz;
    predicted_position_mass[i] = (Real4)(position_mass[i].xyz + dt * (v + dt / 2 * (a + dt / 3 * j)), position_mass[i].w);
    predicted_velocity[i] = (Real4)(v + dt * (a + dt / 2 * j), 0);
}

static inline void correct(HERMITE_ARGUMENTS, uint i) {
    Real3 a, j;
    const Real rate2 = derivatives_of(FORCES, predicted_position_mass, predicted_velocity, i, timer->time.x, &a, &j), dt = timer->dt;
    const Real3 v0 = velocity[i].xyz, a0 = field[i].xyz;
    const Real3 v1 = v0 + dt / 2 * ((a0 + a) + dt / 6 * (jerk[i].xyz - j));
    const Real3 p1 = position_mass[i].xyz + dt / 2 * ((v0 + v1) + dt / 6 * (a0 - a));
    require(is_finite(p1) && is_finite(v1), fault);
    position_mass[i] = (Real4)(p1, position_mass[i].w);
    velocity[i] = (Real4)(v1, velocity[i].w);
    field[i] = (Real4)(a, 0);
    jerk[i] = (Real4)(j, rate2);
}

kernel void hermite_tick(HERMITE_ARGUMENTS, uint is_first) {
    if (get_global_id(0) == 0) tick(HERMITE, is_first);
}

kernel void hermite_predict(HERMITE_ARGUMENTS) {
    if (get_global_id(0) < count && !timer->is_paused) predict(HERMITE, get_global_id(0));
}

kernel void hermite_correct(HERMITE_ARGUMENTS, uint first) {
    const uint i = first + get_global_id(0);
    if (i < count && !timer->is_paused) correct(HERMITE, i);
}

// For a few bodies, one work-group runs many sub-intervals.
GROUP_KERNEL void hermite_few(HERMITE_ARGUMENTS, uint intervals, uint starts_stride) {
    for (uint s = 0; s < intervals; s++) {
        if (get_local_id(0) == 0) tick(HERMITE, s == 0 && starts_stride);
        group_sync();
        const uint moving = timer->is_paused ? 0 : count;
        FOR_MY_SHARE(i, moving) predict(HERMITE, i);
        group_sync();
        FOR_MY_SHARE(i, moving) correct(HERMITE, i);
        group_sync();
    }
}
