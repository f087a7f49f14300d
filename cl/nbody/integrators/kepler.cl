// Motion on any conic, in the universal variable s, for which dt = r ds (Danby, Fundamentals of Celestial
// Mechanics, 1988, section 6.9). Its tangent is from Mikkola and Innanen (Celest. Mech. 74, 1999).
#include "nbody/reals.cl"

// A solution of Kepler's equation. g[n] is s^n times Stumpff's c_n(beta s^2).
typedef struct {
    Reals gm, dt, s, g[6];
    Reals beta, eta, zeta;
    Reals r0, inverse_r0, inverse_r;
} Conic;

// The series is summed at a small argument, which is then multiplied by 4 until it is the true one.
ALWAYS_INLINE void find_stumpff(Conic *it) {
    const Reals s = it->s, whole = it->beta * s * s;
    Reals z = whole;
    uint quarterings = 0;
    for (; quarterings < 40 && is_any(magnitude(z) > 0.5); quarterings++) z = magnitude(z) > 0.5 ? z / 4 : z;
    const Reals z2 = z * z;
    Reals c4 = (1. / 24 - z * (1. / 720)) + z2 * ((1. / 40320 - z * (1. / 3628800)) +
               z2 * ((1. / 479001600 - z * (1. / 87178291200)) + z2 * (1. / 20922789888000)));
    Reals c5 = (1. / 120 - z * (1. / 5040)) + z2 * ((1. / 362880 - z * (1. / 39916800)) +
               z2 * ((1. / 6227020800 - z * (1. / 1307674368000)) + z2 * (1. / 355687428096000)));
    for (; quarterings > 0; quarterings--) {
        const Reals c3 = 1. / 6 - z * c5, c2 = 0.5 - z * c4;
        const Mask is_short = z != whole;
        c5 = is_short ? (c5 + c4 + c3 * c2) / 16 : c5;
        c4 = is_short ? c3 * (2 - z * c3) / 8 : c4;
        z = is_short ? 4 * z : z;
    }
    const Reals c3 = 1. / 6 - z * c5, c2 = 0.5 - z * c4, s2 = s * s;
    it->g[0] = 1 - z * c2, it->g[1] = s * (1 - z * c3), it->g[2] = s2 * c2, it->g[3] = s2 * s * c3;
    it->g[4] = s2 * s2 * c4, it->g[5] = s2 * s2 * s * c5;
}

// Halley's method, kept within a bracket. Time grows with s, so the bracket always holds the one root.
ALWAYS_INLINE Conic solve_kepler(Vectors x, Vectors v, Reals gm, Reals dt) {
    Conic it;
    const Reals r2 = inners(x, x);
    it.gm = gm, it.inverse_r0 = inverse_roots(r2), it.r0 = r2 * it.inverse_r0;
    it.beta = 2 * gm * it.inverse_r0 - inners(v, v), it.eta = inners(x, v), it.zeta = gm - it.beta * it.r0;
    const Reals beta3 = it.beta * it.beta * it.beta;
    const Mask goes_round = dt * dt * beta3 > 40 * gm * gm;
    if (is_any(goes_round)) {
        const Reals period = 2 * M_PI * gm * inverse_roots(beta3);
        dt = goes_round ? dt - period * rint(dt / period) : dt;
    }
    const Reals straight = dt * it.inverse_r0, bend = 0.5 * straight * it.eta * it.inverse_r0;
    const Reals turn = straight * straight * it.zeta * it.inverse_r0 * (1. / 6);
    it.dt = dt, it.s = magnitude(bend) + magnitude(turn) < 0.3 ? straight * (1 - bend + 2 * bend * bend - turn) : straight;
    // Beyond this, a hyperbola's functions grow so fast that a guess could overflow them.
    const Mask is_long = magnitude(it.beta) * it.s * it.s > 9;
    if (is_any(is_long)) it.s = is_long ? copysign(3 * inverse_roots(magnitude(it.beta)), dt) : it.s;

    Reals low = dt < 0 ? (Reals)(-INFINITY) : 0, high = dt < 0 ? 0 : (Reals)(INFINITY), rest;
    for (uint turns = 0;; turns++) {
        find_stumpff(&it);
        const Reals miss = it.r0 * it.s + it.eta * it.g[2] + it.zeta * it.g[3] - dt;
        const Reals r = it.r0 + it.eta * it.g[1] + it.zeta * it.g[2], slope = it.eta * it.g[0] + it.zeta * it.g[1];
        rest = -miss * r / most(r * r - 0.5 * miss * slope, 0.5 * r * r);
        const Mask is_open = magnitude(rest) > 1e-9 * magnitude(it.s);
        if (!is_any(is_open) || turns == 200) {
            rest = is_open ? 0 : rest;
            break;
        }
        low = miss < 0 ? it.s : low, high = miss < 0 ? high : it.s;
        const Reals next = it.s + rest, halved = high - low < INFINITY ? 0.5 * (low + high) : 2 * it.s;
        // Far from the root its steps can crawl, so later ones alternate with halving.
        const Mask is_sound = (next > low) & (next < high) & (magnitude(rest) < magnitude(it.s));
        it.s = is_open ? (turns > 5 && turns % 2 ? halved : is_sound ? next : halved) : it.s;
    }
    it.s += rest, it.g[3] += rest * it.g[2], it.g[2] += rest * it.g[1], it.g[1] += rest * it.g[0];
    it.inverse_r = 1 / (it.r0 + it.eta * it.g[1] + it.zeta * it.g[2]);
    return it;
}

// Gauss's f - 1, g, and their rates with 1 taken from that of g.
typedef struct {
    Reals f, g, f_rate, g_rate;
} Gauss;

// This form of g keeps the body on its conic whatever the error in s.
ALWAYS_INLINE Gauss gauss_of(const Conic *it) {
    return (Gauss){-it->gm * it->g[2] * it->inverse_r0, it->r0 * it->g[1] + it->eta * it->g[2],
                   -it->gm * it->g[1] * it->inverse_r0 * it->inverse_r, -it->gm * it->g[2] * it->inverse_r};
}

// The change in those that comes of the small changes dx and dv in the start.
ALWAYS_INLINE Gauss gauss_tangent(const Conic *it, Vectors x, Vectors v, Vectors dx, Vectors dv) {
    const Reals *g = it->g, s = it->s, gm = it->gm, over_r0 = it->inverse_r0, over_r = it->inverse_r;
    const Reals dr0 = inners(x, dx) * over_r0, dbeta = -2 * (gm * dr0 * over_r0 * over_r0 + inners(v, dv));
    const Reals deta = inners(dx, v) + inners(x, dv), dzeta = -it->beta * dr0 - it->r0 * dbeta;
    const Reals by_beta[3] = {0.5 * (g[3] - s * g[2]) * dbeta, (g[4] - 0.5 * s * g[3]) * dbeta, (1.5 * g[5] - 0.5 * s * g[4]) * dbeta};
    const Reals ds = -(s * dr0 + g[2] * deta + g[3] * dzeta + it->eta * by_beta[1] + it->zeta * by_beta[2]) * over_r;
    const Reals dg1 = g[0] * ds + by_beta[0], dg2 = g[1] * ds + by_beta[1], dg3 = g[2] * ds + by_beta[2];
    const Reals dr = dr0 + g[1] * deta + g[2] * dzeta + it->eta * dg1 + it->zeta * dg2;
    return (Gauss){gm * over_r0 * (g[2] * dr0 * over_r0 - dg2), -gm * dg3,
                   gm * over_r0 * over_r * (g[1] * (dr0 * over_r0 + dr * over_r) - dg1), gm * over_r * (g[2] * dr * over_r - dg2)};
}

ALWAYS_INLINE Vectors combined(Reals a, Vectors x, Reals b, Vectors v) { return plus(times(a, x), b, v); }

// Moves a body whose velocity is `scale` times `u`.
ALWAYS_INLINE void kepler_drift(Vectors *x, Vectors *u, Reals scale, Reals gm, Reals dt) {
    const Vectors from = *x, v = times(scale, *u);
    const Conic conic = solve_kepler(from, v, gm, dt);
    const Gauss by = gauss_of(&conic);
    *x = plus(from, 1, combined(by.f, from, by.g, v));
    *u = plus(*u, 1, combined(by.f_rate / scale, from, by.g_rate, *u));
}

// The same for one body.
ALWAYS_INLINE void kepler_drift_one(Real3 *x, Real3 *v, Real gm, Real dt) {
    Vectors position = vectors_of(*x), velocity = vectors_of(*v);
    kepler_drift(&position, &velocity, 1, gm, dt);
    *x = vector_in(position, 0), *v = vector_in(velocity, 0);
}

// Whether the conic ever comes within `distance` of its focus.
ALWAYS_INLINE Mask comes_within(Vectors x, Vectors v, Reals gm, Reals distance) {
    const Reals r2 = inners(x, x), v2 = inners(v, v), radial = inners(x, v);
    return (r2 < distance * distance) | (r2 * v2 - radial * radial < distance * (distance * (v2 - 2 * gm * inverse_roots(r2)) + 2 * gm));
}

// Whether it may do so within the time `dt`.
ALWAYS_INLINE Mask may_strike(Vectors x, Vectors v, Reals gm, Reals distance, Real dt) {
    const Reals r2 = inners(x, x);
    return comes_within(x, v, gm, distance) & (sqrt(r2) < distance + 2 * dt * (sqrt(inners(v, v)) + gm * dt / r2));
}
