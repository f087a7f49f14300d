// Planets that come close. Each group of them drifts by extrapolation, under the primary's pull and the part
// of their own that the kicks leave out.
#include "nbody/integrators/planets.cl"

#define FOR_EACH_MEMBER(k, leader) for (int k = leader; k != NOBODY; k = it->next[k])

ALWAYS_INLINE void list_lanes(const Planets *it, uint k, Mask is_listed) {
    if (!is_any(is_listed)) return;
    for (uint lane = 0; lane < WIDTH && k + lane < it->count; lane++)
        if (index_in(is_listed, lane) && it->gm[k + lane] > 0) it->list[atomic_inc(&it->centre->listed)] = k + lane;
}

// Items list planets in any order.
static inline void sort_list(const Planets *it) {
    for (uint end = 1; end < it->centre->listed; end++)
        for (uint k = end; k > 0 && it->list[k - 1] > it->list[k]; k--) {
            const int later = it->list[k - 1];
            it->list[k - 1] = it->list[k], it->list[k] = later;
        }
}

ALWAYS_INLINE Mask may_strike_primary(const Planets *it, Vectors x, Vectors u, Reals gm, Reals radius, Real dt) {
    return may_strike(x, times(1 + gm / it->centre->gm, u), it->centre->gm + gm, 1.1 * (radius + it->centre->radius), dt);
}

// Whether two planets come within reach in the next `dt`, with a margin for the bending of their paths.
static inline bool come_near(const Planets *it, uint i, uint j, Real dt) {
    const Real3 d = ONE(x, j) - ONE(x, i), w = ONE(u, j) - ONE(u, i);
    const Real3 closest = d + clamp(-inner(d, w) / (inner(w, w) + 1e-200), 0.0, dt) * w;
    return sqrt(inner(closest, closest)) * fmin(it->inverse_reach[i], it->inverse_reach[j]) < 1.2;
}

static inline void share_momentum(const Planets *it, int leader) {
    Real3 momentum = 0;
    FOR_EACH_MEMBER(k, leader) momentum += it->gm[k] * ONE(u, k);
    FOR_EACH_MEMBER(k, leader) PUT_ONE(shared, k, momentum);
}

// Links the listed planets into groups, each in the order of their places.
static inline void link_groups(const Planets *it, Real dt) {
    global const int *list = it->list;
    const uint listed = it->centre->listed;
    sort_list(it);
    for (uint a = 0; a < listed; a++) it->leader[list[a]] = list[a], it->next[list[a]] = NOBODY;
    for (uint a = 0; a < listed; a++)
        for (uint b = 0; b < a; b++) {
            const Real first = fmin(it->leader[list[a]], it->leader[list[b]]), second = fmax(it->leader[list[a]], it->leader[list[b]]);
            if (first == second || !come_near(it, list[a], list[b], dt)) continue;
            for (uint c = 0; c <= a; c++) if (it->leader[list[c]] == second) it->leader[list[c]] = first;
        }
    for (uint a = listed; a-- > 0;) {
        const int k = list[a], leader = it->leader[k];
        if (k != leader) it->next[k] = it->next[leader], it->next[leader] = k;
        else if (it->next[k] != NOBODY || (COLLISIONS && is_any(may_strike_primary(it, vectors_of(ONE(x, k)), vectors_of(ONE(u, k)), it->gm[k], it->radius[k], dt))))
            share_momentum(it, k);
        else it->leader[k] = NOBODY;
    }
}

// Finds the groups for the next `dt`, and says whether there may be any. If so, `forget_groups` must follow.
ALWAYS_INLINE bool find_groups(const Planets *it, Real dt) {
    FOR_MY_LANES(k) {
        const Vectors x = MANY(x, k), u = MANY(u, k);
        const Reals inverse_reach = load_reals(it->inverse_reach + k);
        Mask is_near = 0;
        if (COLLISIONS) is_near = may_strike_primary(it, x, u, load_reals(it->gm + k), load_reals(it->radius + k), dt);
        for (uint j = 0; j < it->count; j++) {
            const Vectors d = minus(vectors_of(ONE(x, j)), x), w = minus(vectors_of(ONE(u, j)), u);
            // They come no closer than this, squared, whether or not they pass.
            const Reals closest2 = inners(d, d) + 2 * dt * least(inners(d, w), 0), inverse = least(inverse_reach, it->inverse_reach[j]);
            is_near |= (closest2 * inverse * inverse < 1.2 * 1.2) & ((int)k + EACH_INDEX != (int)j);
        }
        list_lanes(it, k, is_near);
    }
    group_sync();
    const bool has_groups = it->centre->listed > 0;
    if (has_groups && IS_FIRST_ITEM) link_groups(it, dt);
    group_sync();
    return has_groups;
}

ALWAYS_INLINE void forget_groups(const Planets *it) {
    if (IS_FIRST_ITEM) {
        for (uint a = 0; a < it->centre->listed; a++) it->leader[it->list[a]] = NOBODY;
        it->centre->listed = 0;
    }
    group_sync();
}

// A planet that has merged with the primary has no radius, and waits where it touched until the drift is over.
#define FALLEN (-1)
#define FOR_EACH_MOVING(k, leader) FOR_EACH_MEMBER(k, leader) if (it->gm[k] > 0 && it->radius[k] != FALLEN)

static inline Real3 group_recoil(const Planets *it, int leader) {
    Real3 momentum = 0;
    FOR_EACH_MEMBER(k, leader) momentum += it->gm[k] * ONE(u, k);
    return momentum / it->centre->gm;
}

static inline void coast_group(const Planets *it, int leader, Real dt) {
    const Real3 recoil = group_recoil(it, leader);
    FOR_EACH_MOVING(k, leader) PUT_ONE(x, k, ONE(x, k) + dt * (ONE(u, k) + recoil));
}

static inline void kick_group(const Planets *it, int leader, Real dt) {
    FOR_EACH_MOVING(k, leader) {
        const Real3 x = ONE(x, k);
        const Real central = inverse_root(inner(x, x));
        Real3 pull = -it->centre->gm * central * central * central * x;
        FOR_EACH_MOVING(j, leader) if (j != k) {
            const Real3 d = ONE(x, j) - x;
            const Real r2 = inner(d, d) + it->system.constants->soft2, inverse = inverse_root(r2);
            const Real kicked = real_in(kicked_part(r2 * inverse * fmin(it->inverse_reach[k], it->inverse_reach[j])), 0);
            pull += it->gm[j] * inverse * inverse * inverse * (1 - kicked) * d;
        }
        PUT_ONE(u, k, ONE(u, k) + dt * pull);
    }
}

static inline void extrapolate_group(const Planets *it, int leader, Real dt) {
    const uint later = 3 * it->stride;
    FOR_EACH_MOVING(k, leader) PUT_ONE(start, k, ONE(x, k)), PUT_ONE(start, later + k, ONE(u, k)), PUT_ONE(sum, k, (Real3)(0)), PUT_ONE(sum, later + k, (Real3)(0));
    for (uint stage = 1; stage <= STAGES; stage++) {
        const Real part = dt / stage, weight = stage_weight(stage);
        coast_group(it, leader, part / 2);
        for (uint done = 1; done <= stage; done++) kick_group(it, leader, part), coast_group(it, leader, done < stage ? part : part / 2);
        FOR_EACH_MOVING(k, leader) {
            const Real3 x = ONE(start, k), u = ONE(start, later + k);
            const Real3 moved = ONE(sum, k) + weight * (ONE(x, k) - x), kicked = ONE(sum, later + k) + weight * (ONE(u, k) - u);
            PUT_ONE(sum, k, moved), PUT_ONE(sum, later + k, kicked);
            PUT_ONE(x, k, stage < STAGES ? x : x + moved), PUT_ONE(u, k, stage < STAGES ? u : u + kicked);
        }
    }
}

ALWAYS_INLINE Sphere planet_sphere(const Planets *it, uint k) {
    return (Sphere){ONE(x, k), ONE(u, k), it->system.position_mass[it->place[k]].w, it->radius[k], it->place[k]};
}

ALWAYS_INLINE Sphere primary_sphere(const Planets *it, Real3 recoil) {
    return (Sphere){(Real3)(0), -recoil, it->centre->gm / it->system.constants->g, it->centre->radius, it->system.counts.primary};
}

// The square of the rate that a pair sets, or -1 if they are to collide now.
static inline Real pair_rate2(const System *system, Sphere a, Sphere b) {
    const Real3 d = b.position - a.position, w = b.velocity - a.velocity;
    const Real rate2 = real_in(passing_rate2(vectors_of(d), vectors_of(w), system->constants->g * (a.mass + b.mass), system->constants->soft2), 0);
    if (!looks_for_contacts(system)) return rate2;
    const Real distance = sqrt(inner(d, d)), reach = a.radius + b.radius;
    return distance < reach && is_collision(d, w) ? -1 : larger(rate2, real_in(closing_rate2(distance, vectors_of(w), reach), 0));
}

// Makes a group's members that touch collide, `time` into the step. Gives the square of the rate that it then sets.
static inline Real inspect_group(const Planets *it, int leader, Real time) {
    const System *system = &it->system;
    Real rate2 = 0;
    FOR_EACH_MOVING(k, leader) {
        Sphere a = primary_sphere(it, group_recoil(it, leader)), b = planet_sphere(it, k);
        const Real own = pair_rate2(system, a, b);
        rate2 = larger(own, rate2);
        if (COLLISIONS && own < 0) {
            // Only the first item may change the primary, so the time of contact waits in `start` for `absorb_fallen`.
            it->start[k] = time - time_since_contact(a, b, time);
            if (COLLISIONS == BOUNCE) collide(system, &a, &b, it->start[k]), PUT_ONE(u, k, b.place == it->place[k] ? b.velocity : a.velocity);
            else it->radius[k] = FALLEN;
            return -1;
        }
        FOR_EACH_MOVING(j, it->next[k]) {
            a = planet_sphere(it, k), b = planet_sphere(it, j);
            const Real mutual = pair_rate2(system, a, b);
            rate2 = larger(mutual, rate2);
            if (!COLLISIONS || mutual >= 0) continue;
            collide(system, &a, &b, time - time_since_contact(a, b, time));
            const int heavier = a.place == it->place[k] ? k : j, lighter = k + j - heavier;
            PUT_ONE(x, heavier, a.position), PUT_ONE(u, heavier, a.velocity), PUT_ONE(u, lighter, b.velocity);
            if (COLLISIONS == BOUNCE) return -1;
            const Real gm = system->constants->g * a.mass;
            it->inverse_reach[heavier] = fmin(it->inverse_reach[heavier] * cbrt(it->gm[heavier] / gm), 1 / (REACH_IN_RADII * a.radius));
            it->gm[heavier] = gm, it->radius[heavier] = a.radius;
            park(it, lighter);
            return -1;
        }
    }
    return rate2;
}

static inline void drift_group(const Planets *it, int leader, Real dt) {
    for (Real left = dt; left > 0;) {
        const Real rate2 = inspect_group(it, leader, dt - left);
        if (rate2 < 0) continue;
        const Real step = real_in(next_step(left, rate2), 0);
        require(step > SHORTEST_PART * dt, it->system.fault);
        if (!(step > SHORTEST_PART * dt)) break;
        extrapolate_group(it, leader, step);
        left -= step;
    }
    share_momentum(it, leader);
}

// The primary takes in the planets that have fallen on it, and the others are measured from its new centre.
static inline void absorb_fallen(const Planets *it) {
    for (uint n = 0; n < it->centre->listed; n++) {
        const int k = it->list[n];
        if (it->radius[k] != FALLEN) continue;
        Sphere a = primary_sphere(it, weighted_sum(it, it->u).xyz / it->centre->gm), b = planet_sphere(it, k);
        b.radius = it->system.radius[b.place];
        collide(&it->system, &a, &b, it->start[k]);
        // A planet that has outgrown the primary is no longer on a Kepler orbit about it.
        require(a.place == it->system.counts.primary, it->system.fault);
        it->centre->gm = it->system.constants->g * a.mass, it->centre->radius = a.radius;
        for (uint j = 0; j < it->count; j++) PUT_ONE(x, j, ONE(x, j) - a.position);
        park(it, k);
        share_momentum(it, it->leader[k]);
    }
}

ALWAYS_INLINE void drift_groups(const Planets *it, Real dt) {
    group_sync();
    for (uint n = get_local_id(0); n < it->centre->listed; n += GROUP)
        if (it->leader[it->list[n]] == it->list[n]) drift_group(it, it->list[n], dt);
    group_sync();
    if (COLLISIONS && IS_FIRST_ITEM) absorb_fallen(it);
}

// Removes the planets that are too far from the primary. The barycentre moves to that of the rest.
ALWAYS_INLINE void remove_escapers(const Planets *it, Real dt, Real time) {
    FOR_MY_LANES(k) list_lanes(it, k, inners(MANY(x, k), MANY(x, k)) > it->system.constants->escape2);
    group_sync();
    const uint leaving = it->centre->listed;
    group_sync();
    if (leaving > 0 && IS_FIRST_ITEM) sort_list(it);
    for (uint n = 0; n < leaving && IS_FIRST_ITEM; n++) {
        const int k = it->list[n];
        const Primary primary = primary_of(it);
        Sphere leaver = planet_sphere(it, k);
        const Real3 x = leaver.position, recoil = it->gm[k] * leaver.velocity;
        park(it, k);
        Real potential = -it->centre->gm * inverse_root(inner(x, x));
        for (uint j = 0; j < it->count; j++) potential -= it->gm[j] * inverse_root(inner(ONE(x, j) - x, ONE(x, j) - x) + it->system.constants->soft2);
        leaver.position += primary.position, leaver.velocity += it->centre->velocity;
        escape(&it->system, leaver, potential, dt, time);
        const Real4 moment = weighted_sum(it, it->x);
        const Real rest = it->centre->gm + moment.w;
        it->centre->position = primary.position + moment.xyz / rest, it->centre->velocity -= recoil / rest;
        for (uint j = 0; j < it->count; j++) PUT_ONE(u, j, ONE(u, j) + recoil / rest);
    }
    forget_groups(it);
}
