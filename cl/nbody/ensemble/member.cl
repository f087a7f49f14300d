// One few-body system in each lane, with a tangent vector if MEGNO is wanted.
//
// The coordinates and the map are those of `planets.cl`. The primary is a member's body number PRIMARY, and the
// other BODIES are called planets here, whatever they are.
#if EXTRAS || EXTERNAL_POTENTIALS
#define ONE_LANE
#endif
#include "nbody/forces/extra.cl"
#include "nbody/integrators/extrapolation.cl"
#include "nbody/integrators/kepler.cl"

#define PLANETS (BODIES - 1)
#define BODY_OF(k) ((k) < PRIMARY ? (k) : (k) + 1)
#if BODIES <= 5
#define FOR_PLANETS(k, first) _Pragma("unroll") for (int k = first; k < PLANETS; k++)
#else
#define FOR_PLANETS(k, first) _Pragma("unroll 1") for (int k = first; k < PLANETS; k++)
#endif

// The last place holds the barycentre.
typedef struct {
    Vectors x[BODIES], u[BODIES];
} Coordinates;

#define SETS (MEGNO ? 2 : 1)
#define FOR_SETS(set) _Pragma("unroll") for (int set = 0; set < SETS; set++)

// The coordinates, and then their tangent.
typedef struct {
    Coordinates sets[SETS];
} Phase;

typedef struct {
    System system;  // that of the first lane's member
    Reals central, inverse_central, soft2;
    Reals gm[BODIES], radius[BODIES];  // the last are the primary's
    Reals hill2[BODIES];               // the square of a planet's Hill radius, as a part of its distance
} Masses;

ALWAYS_INLINE Vectors recoil_of(const Masses *masses, const Coordinates *it) {
    Vectors momentum = vectors_of(0);
    FOR_PLANETS(k, 0) momentum = plus(momentum, masses->gm[k], it->u[k]);
    return times(masses->inverse_central, momentum);
}

// The primary's offset from the barycentre.
ALWAYS_INLINE Vectors primary_offset(const Masses *masses, const Coordinates *it) {
    Vectors moment = vectors_of(0);
    Reals total = masses->central;
    FOR_PLANETS(k, 0) moment = plus(moment, masses->gm[k], it->x[k]), total += masses->gm[k];
    return times(-1 / total, moment);
}

// The primary's recoil moves the planets. If `is_whole`, so do their own velocities, in place of Kepler's drift.
ALWAYS_INLINE void coast(const Masses *masses, Phase *phase, Reals dt, bool is_whole) {
    FOR_SETS(set) {
        Coordinates *it = phase->sets + set;
        const Vectors recoil = recoil_of(masses, it);
        FOR_PLANETS(k, 0) it->x[k] = plus(it->x[k], dt, plus(recoil, is_whole ? (Reals)(1) : -masses->gm[k] * masses->inverse_central, it->u[k]));
        it->x[PLANETS] = plus(it->x[PLANETS], dt, it->u[PLANETS]);
    }
}

// d / r^3, and its change with the change `dd` in d.
ALWAYS_INLINE void inverse_square(Vectors d, Vectors dd, Reals soft2, Vectors *pulls) {
    const Reals inverse = inverse_roots(inners(d, d) + soft2), cube = inverse * inverse * inverse;
    pulls[0] = times(cube, d);
    if (MEGNO) pulls[SETS - 1] = times(cube, plus(dd, -3 * inners(d, dd) * inverse * inverse, d));
}

// The planets pull one another and, if `is_whole`, the primary pulls them.
ALWAYS_INLINE void kick(const Masses *masses, Phase *phase, Reals dt, bool is_whole) {
    const Vectors *x = phase->sets[0].x, *dx = phase->sets[SETS - 1].x;
    Vectors pulls[SETS];
    FOR_PLANETS(k, 0) {
        if (is_whole) {
            inverse_square(x[k], dx[k], WISDOM_HOLMAN ? (Reals)(0) : masses->soft2, pulls);
            FOR_SETS(set) phase->sets[set].u[k] = plus(phase->sets[set].u[k], -dt * masses->central, pulls[set]);
        }
        FOR_PLANETS(j, k + 1) {
            inverse_square(minus(x[j], x[k]), minus(dx[j], dx[k]), masses->soft2, pulls);
            FOR_SETS(set) {
                Vectors *u = phase->sets[set].u;
                u[k] = plus(u[k], dt * masses->gm[j], pulls[set]), u[j] = plus(u[j], -dt * masses->gm[k], pulls[set]);
            }
        }
    }
}

#if OTHER_FORCES
// The rates of change in the velocities that come of the other forces.
ALWAYS_INLINE void find_other_forces(const Masses *masses, const Coordinates *it, Real time, Real dt, Real3 *rates) {
    const System *system = &masses->system;
    const Real g = system->constants->g;
    const Real3 recoil = vector_in(recoil_of(masses, it), 0);
    const Primary primary = {vector_in(plus(it->x[PLANETS], 1, primary_offset(masses, it)), 0), vector_in(it->u[PLANETS], 0) - recoil, masses->central / g};
    Real4 total = masses->central * (Real4)(from_outside(system, primary.position, primary.velocity, primary.mass, system->velocity[PRIMARY].w, time), 1);
    for (int k = 0; k < PLANETS; k++) {
        const Accelerations found = other_forces(system, primary, vector_in(it->x[k], 0), vector_in(it->u[k], 0) + recoil, masses->gm[k] / g,
                                                 system->velocity[BODY_OF(k)].w, time, dt);
        rates[k] = found.on_body, total += (Real4)(masses->gm[k] * found.on_body + masses->central * found.on_primary, masses->gm[k]);
    }
    rates[PLANETS] = total.xyz / total.w;
    for (int k = 0; k < PLANETS; k++) rates[k] -= rates[PLANETS];
}

// Their tangent is a central difference.
static inline void kick_by_other_forces(const Masses *masses, Phase *phase, Real time, Real dt) {
    const Phase before = *phase;
#pragma unroll 1
    for (int turn = 0; turn < (MEGNO ? 3 : 1); turn++) {
        const Real shift = turn == 0 ? 0 : turn == 1 ? 1e-6 : -1e-6;
        Coordinates it = before.sets[0];
        for (int k = 0; k < BODIES; k++) it.x[k] = plus(it.x[k], shift, before.sets[SETS - 1].x[k]), it.u[k] = plus(it.u[k], shift, before.sets[SETS - 1].u[k]);
        Real3 rates[BODIES];
        find_other_forces(masses, &it, time, dt, rates);
        Vectors *u = phase->sets[turn == 0 ? 0 : SETS - 1].u;
        for (int k = 0; k < BODIES; k++) u[k] = plus(u[k], turn == 0 ? dt : dt / (2 * shift), vectors_of(rates[k]));
    }
}
#else
#define kick_by_other_forces(masses, phase, time, dt)
#endif

ALWAYS_INLINE void drift(const Masses *masses, Phase *phase, Reals dt) {
    FOR_PLANETS(k, 0) {
        const Reals scale = 1 + masses->gm[k] * masses->inverse_central, unscale = 1 / scale;
        const Vectors x = phase->sets[0].x[k], v = times(scale, phase->sets[0].u[k]);
        const Conic conic = solve_kepler(x, v, masses->central + masses->gm[k], dt);
        const Gauss by = gauss_of(&conic);
        if (MEGNO) {
            Coordinates *tangent = phase->sets + (SETS - 1);
            const Vectors dx = tangent->x[k], dv = times(scale, tangent->u[k]);
            const Gauss change = gauss_tangent(&conic, x, v, dx, dv);
            tangent->x[k] = plus(dx, 1, plus(combined(by.f, dx, by.g, dv), 1, combined(change.f, x, change.g, v)));
            tangent->u[k] = plus(tangent->u[k], unscale, plus(combined(by.f_rate, dx, by.g_rate, dv), 1, combined(change.f_rate, x, change.g_rate, v)));
        }
        phase->sets[0].x[k] = plus(x, 1, combined(by.f, x, by.g, v));
        phase->sets[0].u[k] = plus(phase->sets[0].u[k], unscale, combined(by.f_rate, x, by.g_rate, v));
    }
}

// A step of no length changes nothing, so lanes that are not to move can take one.
ALWAYS_INLINE void map_step(const Masses *masses, Phase *phase, Reals time, Reals dt) {
    kick_by_other_forces(masses, phase, time, dt / 2);
    kick(masses, phase, dt / 2, false);
    coast(masses, phase, dt / 2, false);
    drift(masses, phase, dt);
    coast(masses, phase, dt / 2, false);
    kick(masses, phase, dt / 2, false);
    kick_by_other_forces(masses, phase, time + dt, dt / 2);
}

ALWAYS_INLINE void extrapolated_step(const Masses *masses, Phase *phase, Reals time, Reals dt) {
    Phase sum = *phase;
#pragma unroll 1
    for (uint stage = 1; stage <= STAGES; stage++) {
        Phase it = *phase;
        const Reals part = dt / (Real)stage;
        coast(masses, &it, part / 2, true);
#pragma unroll 1
        for (uint done = 1; done <= stage; done++) {
            // The other forces depend on velocity, so they come half way through the kick.
            kick(masses, &it, OTHER_FORCES ? part / 2 : part, true);
            kick_by_other_forces(masses, &it, time + (done - 0.5) * part, part);
            if (OTHER_FORCES) kick(masses, &it, part / 2, true);
            coast(masses, &it, done < stage ? part : part / 2, true);
        }
        FOR_SETS(set) FOR_PLANETS(k, -1) {
            const int place = k < 0 ? PLANETS : k;
            Coordinates *total = sum.sets + set;
            total->x[place] = plus(total->x[place], stage_weight(stage), minus(it.sets[set].x[place], phase->sets[set].x[place]));
            total->u[place] = plus(total->u[place], stage_weight(stage), minus(it.sets[set].u[place], phase->sets[set].u[place]));
        }
    }
    *phase = sum;
}

// Whether two planets may come within two Hill radii in the next `dt`, or any two bodies may touch.
ALWAYS_INLINE Mask has_encounter(const Masses *masses, const Coordinates *it, Real dt) {
    Mask is_near = 0;
    FOR_PLANETS(k, 0) {
        if (COLLISIONS) is_near |= may_strike(it->x[k], it->u[k], masses->central + masses->gm[k], 1.1 * (masses->radius[k] + masses->radius[PLANETS]), dt);
        FOR_PLANETS(j, k + 1) {
            const Vectors d = minus(it->x[j], it->x[k]), w = minus(it->u[j], it->u[k]);
            const Reals closing = -inners(d, w), w2 = inners(w, w), radii = COLLISIONS ? masses->radius[k] + masses->radius[j] : 0;
            const Reals closest2 = inners(d, d) - (closing < dt * w2 ? most(closing, 0) * closing / (w2 + 1e-200) : dt * (2 * closing - dt * w2));
            is_near |= closest2 < 4 * most(most(masses->hill2[k], masses->hill2[j]) * inners(it->x[k], it->x[k]), radii * radii);
        }
    }
    return is_near;
}

// The square of the rate that an extrapolated step must keep up with. It also finds whether any two bodies touch.
ALWAYS_INLINE Reals inspect(const Masses *masses, const Coordinates *it, Mask *touches) {
    const Vectors recoil = recoil_of(masses, it);
    Reals rate2 = 0;
    *touches = 0;
    FOR_PLANETS(k, 0) FOR_PLANETS(j, k) {
        // The pair of a planet with itself stands for the planet and the primary.
        const int other = j == k ? PLANETS : j;
        const Vectors d = j == k ? it->x[k] : minus(it->x[j], it->x[k]), w = j == k ? plus(it->u[k], 1, recoil) : minus(it->u[j], it->u[k]);
        const Reals gm = masses->gm[k] + masses->gm[other], reach = masses->radius[k] + masses->radius[other];
        Reals own = passing_rate2(d, w, gm, masses->soft2);
        // Points that come this close are lost in the errors, which could bind them for ever. Their member diverges.
        own = inners(d, d) + masses->soft2 < 1e-12 * inners(it->x[k], it->x[k]) ? INFINITY : own;
        if (COLLISIONS) {
            const Reals distance = sqrt(inners(d, d));
            own = most(own, closing_rate2(distance, w, reach)), *touches |= (distance < reach) & (gm > 0);
        }
        rate2 = gm > 0 ? most(own, rate2) : rate2;
    }
#if EXTERNAL_POTENTIALS
    const Real3 primary = vector_in(plus(it->x[PLANETS], 1, primary_offset(masses, it)), 0);
    for (int k = 0; k < BODIES; k++) {
        const Real3 x = primary + (k < PLANETS ? vector_in(it->x[k], 0) : 0);
        const Real3 v = vector_in(plus(it->u[PLANETS], k < PLANETS ? 1 : -1, k < PLANETS ? it->u[k] : recoil), 0);
        const Real own = external_rate2(masses->system.potentials, x, v, external_field(masses->system.potentials, x, 0).xyz);
        rate2 = most(own / (EXTRAPOLATED_PART * EXTRAPOLATED_PART), rate2);
    }
#endif
    return rate2;
}

// The energy times G, about the barycentre unless there are external potentials.
ALWAYS_INLINE Reals energy_of(const Masses *masses, const Coordinates *it, Reals time) {
    const Vectors recoil = recoil_of(masses, it);
    Reals energy = masses->central * inners(recoil, recoil) / 2;
    FOR_PLANETS(k, 0) {
        Reals own = inners(it->u[k], it->u[k]) / 2 - masses->central * inverse_roots(inners(it->x[k], it->x[k]) + (WISDOM_HOLMAN ? (Reals)(0) : masses->soft2));
        FOR_PLANETS(j, k + 1) own -= masses->gm[j] * inverse_roots(inners(minus(it->x[j], it->x[k]), minus(it->x[j], it->x[k])) + masses->soft2);
        energy += masses->gm[k] * own;
    }
#if EXTERNAL_POTENTIALS
    const Real3 primary = vector_in(plus(it->x[PLANETS], 1, primary_offset(masses, it)), 0);
    for (int k = 0; k < BODIES; k++) {
        const Real3 x = primary + (k < PLANETS ? vector_in(it->x[k], 0) : 0);
        energy += masses->gm[k] * (inners(it->u[PLANETS], it->u[PLANETS]) / 2 + external_field(masses->system.potentials, x, time).w);
    }
#endif
    return energy;
}
