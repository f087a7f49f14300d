// The fourth-order Hermite scheme of Makino and Aarseth (PASJ 44, 1992), with one adaptive step for
// all bodies. The state is leapfrog's, and `jerk`, whose w is the square of the fastest rate at
// which the body orbits or passes another.
#include "nbody/real.cl"
#include "nbody/pull.cl"
#include "nbody/wells.cl"

typedef struct {
    Real2 pause, end;  // times, each as the sum of two numbers
    Real g, soft2;
    Real longest;   // sub-interval
    Real fraction;  // of the shortest time scale that a sub-interval may last
    uint count, sources;
    uint unused[2];
} Course;

typedef struct {
    Real2 time;
    Real dt, unused;  // dt is 0 once the pause has been reached
    uint2 intervals;
    uint2 padding;
} Timer;

#define STATE_ARGUMENTS                                                                                  \
    global Real4 *bodies, global Real4 *velocity, global Real4 *field, global Real4 *jerk,               \
        global Real4 *next_body, global Real4 *next_velocity, global const Real4 *wells, global Timer *timer, \
        const Course course, global uint *fault
#define STATE bodies, velocity, field, jerk, next_body, next_velocity, wells, timer, course, fault

static inline Real larger(Real a, Real b) { return a > b ? a : b; }
static inline Real time_until(Real2 then, Real2 now) { return (then.x - now.x) + (then.y - now.y); }

// Chooses the next sub-interval and moves the clock by it. The first of a stride is always taken.
static inline void tick(STATE_ARGUMENTS, bool is_first) {
    Real rate2 = 0;
    for (uint i = 0; i < course.count; i++) rate2 = larger(jerk[i].w, rate2);
    const Real2 now = timer->time;
    Real dt = rate2 * course.longest * course.longest > course.fraction * course.fraction
                  ? course.fraction * inverse_root(rate2) : course.longest;
    // Only bodies that collide need a sub-interval this short.
    require(dt == course.longest || dt > (DOUBLE ? 0x1p-56f : 0x1p-32f) * (1 + now.x), fault);
    if (!is_first && time_until(course.pause, now) <= 2e-13f * now.x) {
        timer->dt = 0;
        return;
    }
    const Real left = time_until(course.end, now);
    const Real sum = now.x + dt, added = sum - now.x;
    const Real rest = (now.x - (sum - added)) + (dt - added) + now.y, high = sum + rest;
    timer->time = dt < left ? (Real2)(high, rest - (high - sum)) : course.end;
    timer->dt = dt < left ? dt : left;
    timer->intervals.y += ++timer->intervals.x == 0;
}

static inline void predict(STATE_ARGUMENTS, uint i) {
    const Real dt = timer->dt;
    const Real3 v = velocity[i].xyz, a = field[i].xyz, j = jerk[i].xyz;
    next_body[i] = (Real4)(bodies[i].xyz + dt * (v + dt / 2 * (a + dt / 3 * j)), bodies[i].w);
    next_velocity[i] = (Real4)(v + dt * (a + dt / 2 * j), 0);
}

static inline void correct(STATE_ARGUMENTS, uint i) {
    const Real4 me = next_body[i];
    const Real3 v = next_velocity[i].xyz;
    Real3 a = 0, j = 0;
    Real rate2 = 0;
    for (uint other = 0; other < course.sources; other++) {
        if (other == i) continue;
        const Real4 source = next_body[other];
        SEPARATION(Real, source, me.x, me.y, me.z, course.soft2);
        const Real3 d = (Real3)(dx, dy, dz), w = next_velocity[other].xyz - v;
        const Real inverse = inverse_root(r2), inverse2 = inverse * inverse, tide = course.g * inverse * inverse2;
        a += source.w * tide * d;
        j += source.w * tide * (w - 3 * inner(d, w) * inverse2 * d);
        rate2 = larger(larger((source.w + me.w) * tide, inner(w, w) * inverse2), rate2);
    }
    if (WELLS > 0) {
        const Real3 pull = wells_field(wells, me.xyz).xyz;
        Real own2 = 0;
        for (int w = 0; w < WELLS; w++) {
            const Real3 d = me.xyz - wells[2 * w].xyz;
            const Real4 shape = wells[2 * w + 1];
            // A disc's field changes over its height, and a cusp's over a small part of its radius.
            const Real core = shape.y + 1e-3f * shape.x * shape.z;
            const Real length2 = (shape.x > 0 && shape.z == 0 ? d.z * d.z : inner(d, d)) + core * core;
            own2 = larger(larger(sqrt(inner(pull, pull) / length2), inner(v, v) / length2), own2);
        }
        // The wells' jerk is their field's slope along the path, by a central difference.
        const Real moment = (DOUBLE ? 1e-5f : 5e-3f) * inverse_root(own2 + 1e-20f);
        a += pull;
        j += (wells_field(wells, me.xyz + moment * v) - wells_field(wells, me.xyz - moment * v)).xyz / (2 * moment);
        rate2 = larger(own2, rate2);
    }

    const Real dt = timer->dt;
    const Real3 v0 = velocity[i].xyz, a0 = field[i].xyz;
    const Real3 v1 = v0 + dt / 2 * ((a0 + a) + dt / 6 * (jerk[i].xyz - j));
    const Real3 p1 = bodies[i].xyz + dt / 2 * ((v0 + v1) + dt / 6 * (a0 - a));
    require(is_finite(p1) && is_finite(v1), fault);
    bodies[i] = (Real4)(p1, me.w);
    velocity[i] = (Real4)(v1, velocity[i].w);
    field[i] = (Real4)(a, 0);
    jerk[i] = (Real4)(j, rate2);
}

kernel void hermite_tick(STATE_ARGUMENTS, uint is_first) {
    if (get_global_id(0) == 0) tick(STATE, is_first);
}

// These two also find the first rates, when the clock has not ticked yet and dt is 0.
static inline bool is_paused(global const Timer *timer) { return timer->dt == 0 && timer->time.x > 0; }

kernel void hermite_predict(STATE_ARGUMENTS, uint first) {
    const uint i = first + get_global_id(0);
    if (i < course.count && !is_paused(timer)) predict(STATE, i);
}

kernel void hermite_correct(STATE_ARGUMENTS, uint first) {
    const uint i = first + get_global_id(0);
    if (i < course.count && !is_paused(timer)) correct(STATE, i);
}

// For a few bodies, one work-group runs many sub-intervals. The top bit of `intervals` says that
// they continue a stride.
GROUP_KERNEL void hermite_few(STATE_ARGUMENTS, uint intervals) {
    for (uint s = 0; s < (intervals & 0x7fffffff); s++) {
        if (get_local_id(0) == 0) tick(STATE, s == 0 && intervals >> 31 == 0);
        group_sync();
        const uint moving = is_paused(timer) ? 0 : course.count;
        FOR_MY_SHARE(i, moving) predict(STATE, i);
        group_sync();
        FOR_MY_SHARE(i, moving) correct(STATE, i);
        group_sync();
    }
}
