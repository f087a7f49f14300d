// The tracers in a Wisdom-Holman map. Each follows the path that the planets have left, all by itself.
//
// Both position and velocity are measured from the primary, so a tracer's own pericentre needs no short step.
// Near a planet, a tracer leaves the map and is integrated by extrapolation. The w of its `mapped_velocity` is
// the step that its coordinates are for, or EXACT, or 0 if they have yet to be found.
#define ONE_LANE
#include "nbody/events.cl"
#include "nbody/forces/extra.cl"
#include "nbody/integrators/extrapolation.cl"
#include "nbody/integrators/kepler.cl"
#include "nbody/integrators/planet_state.cl"

#define EXACT (-1)
// A tracer leaves the map if it could reach a planet in this many steps.
#define STEPS_AWAY 2.5
// Where the primary's tide is under this part of a planet's pull, a tracer follows its Kepler orbit about that planet.
#define WEAK_TIDE 1e-7

typedef struct {
    System system;
    global const Waypoint *path;  // at the start of the present step
    global const int *places;
    uint planets, place, group;
    Real time, dt;  // of the present step
    Real3 x, v;
    Real mapped_dt;
} Tracer;

// A planet, or the primary, `time` into the step. It moves straight on if `is_straight`, and otherwise along a quintic to
// its next waypoint.
ALWAYS_INLINE Sphere planet_at(const Tracer *it, uint k, Real time, bool is_straight) {
    const Waypoint from = it->path[k];
    const Real3 x = from.position_gm.xyz, v = from.velocity_radius.xyz, a = from.acceleration_reach.xyz;
    if (is_straight) return (Sphere){x + time * v, v, from.position_gm.w, from.velocity_radius.w, k};
    const Waypoint to = it->path[it->planets + 1 + k];
    const Real dt = it->dt, t = time / dt;
    const Real3 far = to.position_gm.xyz - x - dt * (v + dt / 2 * a), fast = dt * (to.velocity_radius.xyz - v - dt * a);
    const Real3 bent = dt * dt / 2 * (to.acceleration_reach.xyz - a);
    // The primary's acceleration is incomplete, so it takes a cubic.
    const bool is_cubic = k == it->planets;
    const Real3 c3 = is_cubic ? far : 10 * far - 4 * fast + bent, c4 = is_cubic ? 0 : 7 * fast - 15 * far - 2 * bent, c5 = is_cubic ? 0 : 6 * far - 3 * fast + bent;
    return (Sphere){x + time * (v + time / 2 * a) + t * t * t * (c3 + t * (c4 + t * c5)), v + time * a + t * t / dt * (3 * c3 + t * (4 * c4 + t * 5 * c5)),
                    to.position_gm.w, to.velocity_radius.w, k};
}

// The planets' pull on the tracer less that on the primary. Their `mass` here is G m.
ALWAYS_INLINE Real3 pull_of_planets(const Tracer *it, Real3 x, Real time, bool is_straight) {
    Real3 pull = 0;
    for (uint k = 0; k < it->planets; k++) {
        const Sphere planet = planet_at(it, k, time, is_straight);
        const Real3 d = planet.position - x;
        const Real direct = inverse_root(inner(d, d) + it->system.constants->soft2), indirect = inverse_root(inner(planet.position, planet.position));
        pull += planet.mass * (direct * direct * direct * d - indirect * indirect * indirect * planet.position);
    }
    return pull;
}

// The other forces, likewise, for a kick of the length `kick`.
ALWAYS_INLINE Real3 other_pull(const Tracer *it, Real3 x, Real3 v, Real time, bool is_straight, Real kick) {
    if (!OTHER_FORCES) return 0;
    const Sphere sun = planet_at(it, it->planets, time, is_straight);
    const Primary primary = {sun.position, sun.velocity, sun.mass / it->system.constants->g};
    Real3 on_primary = it->path[it->planets].acceleration_reach.xyz;
    if (!is_straight) on_primary = mix(on_primary, it->path[2 * it->planets + 1].acceleration_reach.xyz, time / it->dt);
    return other_forces(&it->system, primary, x, v, 0, it->group, it->time + time, kick).on_body - on_primary;
}

ALWAYS_INLINE Real central_gm(const Tracer *it) { return it->path[it->planets].position_gm.w; }

ALWAYS_INLINE Real3 central_pull(const Tracer *it, Real3 x) {
    const Real inverse = inverse_root(inner(x, x));
    return -central_gm(it) * inverse * inverse * inverse * x;
}

// Changes to the coordinates for another step, or to the EXACT ones, by the corrector's leading term.
static inline void remap(Tracer *it, Real mapped_dt) {
    const Real from = fmax(it->mapped_dt, 0), to = fmax(mapped_dt, 0), change = (from * from - to * to) / 12, moment = 1e-4 * it->dt;
    Real3 pulls[2];
#pragma unroll 1
    for (uint side = 0; side < 2; side++) {
        const Real t = side ? moment : -moment;
        const Real3 x = it->x + t * it->v;
        pulls[side] = pull_of_planets(it, x, t, true) + other_pull(it, x, it->v + t * central_pull(it, it->x), t, true, 0);
    }
    it->x += change * (pulls[0] + pulls[1]) / 2, it->v -= change * (pulls[1] - pulls[0]) / (2 * moment);
    it->mapped_dt = mapped_dt;
}

ALWAYS_INLINE bool is_near(const Tracer *it) {
    const Real radius = radius_of(&it->system, it->place);
    bool is_near = COLLISIONS && may_strike(vectors_of(it->x), vectors_of(it->v), central_gm(it), 1.1 * (radius + it->path[it->planets].velocity_radius.w), it->dt);
    for (uint k = 0; k < it->planets; k++) {
        const Real3 d = it->path[k].position_gm.xyz - it->x, w = it->path[k].velocity_radius.xyz - it->v;
        const Real reach = it->path[k].acceleration_reach.w + 2 * radius;
        is_near |= inner(d, d) < reach * reach + STEPS_AWAY * STEPS_AWAY * it->dt * it->dt * inner(w, w);
    }
    return is_near;
}

// Goes on to the next step, and says whether the tracer is still there.
ALWAYS_INLINE bool finish_step(Tracer *it, const MapSteps *steps, uint *done) {
    const bool escapes = ESCAPES && inner(it->x, it->x) > it->system.constants->escape2;
    if (escapes) escape(&it->system, (Sphere){it->x, it->v, 0, 0, it->place}, 0, it->dt, it->time);
    it->path += it->planets + 1, it->system.counts.interval++, it->time = steps->start + (steps->first + ++*done) * it->dt;
    return !escapes;
}

// The pull at the offset `d` from the planet k, less that on the planet, of all the other bodies.
ALWAYS_INLINE Real3 tide_about(const Tracer *it, Sphere planet, Real3 d, Real time) {
    Real3 tide = central_pull(it, planet.position + d) - central_pull(it, planet.position);
    for (uint k = 0; k < it->planets; k++) {
        if (k == planet.place) continue;
        const Sphere other = planet_at(it, k, time, false);
        const Real3 far = other.position - planet.position, near = far - d;
        const Real a = inverse_root(inner(near, near)), b = inverse_root(inner(far, far));
        tide += other.mass * (a * a * a * near - b * b * b * far);
    }
    return tide;
}

// A leapfrog step about a point-like planet, which is exact however close the tracer comes. It is as long as a step at the
// distance `edge` would be. Gives the time after it.
ALWAYS_INLINE Real orbit_planet(Tracer *it, Sphere planet, Real edge, Real time) {
    Real3 d = it->x - planet.position, w = it->v - planet.velocity;
    const Real speed2 = larger(planet.mass / edge, inner(w, w) + 2 * planet.mass * (1 / edge - inverse_root(inner(d, d))));
    const Real left = it->dt - time, dt = next_step(left, speed2 / (EXTRAPOLATED_PART * EXTRAPOLATED_PART * edge * edge));
    w += dt / 2 * tide_about(it, planet, d, time);
    kepler_drift_one(&d, &w, planet.mass, dt);
    planet = planet_at(it, planet.place, time + dt, false);
    it->x = planet.position + d, it->v = planet.velocity + w + dt / 2 * tide_about(it, planet, d, time + dt);
    return dt == left ? it->dt : time + dt;
}

// Takes one accurate step from `time` into the present one, or collides. Gives the time after that, or -1 if it is gone.
ALWAYS_INLINE Real extrapolate(Tracer *it, Real time) {
    const System *system = &it->system;
    Sphere me = {it->x, it->v, 0, radius_of(system, it->place), it->place};
    Real rate2 = 0;
    for (uint k = 0; k <= it->planets; k++) {
        Sphere other = planet_at(it, k, time, false);
        if (k == it->planets) other.position = other.velocity = 0;
        if (other.mass == 0) continue;
        const Real3 d = other.position - it->x, w = other.velocity - it->v;
        const Real ratio2 = inner(d, d) / inner(it->x, it->x), edge3 = WEAK_TIDE * other.mass / central_gm(it);
        const bool is_point = !COLLISIONS && !OTHER_FORCES && system->constants->soft2 < 1e-32 * inner(it->x, it->x);
        if (is_point && k < it->planets && ratio2 * ratio2 * ratio2 < edge3 * edge3)
            return orbit_planet(it, other, cbrt(edge3) * sqrt(inner(it->x, it->x)), time);
        rate2 = larger(passing_rate2(vectors_of(d), vectors_of(w), other.mass, system->constants->soft2), rate2);
        if (!looks_for_contacts(system)) continue;
        const Real distance = sqrt(inner(d, d)), reach = me.radius + other.radius;
        rate2 = larger(closing_rate2(distance, vectors_of(w), reach), rate2);
        if (distance >= reach || !is_collision(d, w)) continue;
        other.place = k == it->planets ? system->counts.primary : it->places[k];
        collide(system, &other, &me, time - time_since_contact(other, me, time));
        it->v = me.velocity;
        return COLLISIONS == BOUNCE ? time : -1;
    }
    const Real left = it->dt - time, dt = next_step(left, rate2);
    require(dt > SHORTEST_PART * it->dt || dt == left, system->fault);
    if (!(dt > SHORTEST_PART * it->dt)) return it->dt;
    Real3 moved = 0, kicked = 0;
#pragma unroll 1
    for (uint stage = 1; stage <= STAGES; stage++) {
        const Real part = dt / stage;
        Real3 dx = 0, dv = 0;
#pragma unroll 1
        for (uint done = 0; done < stage; done++) {
            dx += part / 2 * (it->v + dv);
            const Real t = time + (done + 0.5) * part;
            const Real3 x = it->x + dx, pull = central_pull(it, x) + pull_of_planets(it, x, t, false);
            dv += part * (pull + other_pull(it, x, it->v + dv + part / 2 * pull, t, false, part));
            dx += part / 2 * (it->v + dv);
        }
        moved += stage_weight(stage) * dx, kicked += stage_weight(stage) * dv;
    }
    it->x += moved, it->v += kicked;
    return dt == left ? it->dt : time + dt;
}

kernel void tracers_step(SYSTEM_ARGUMENTS, global Real4 *mapped_position, global Real4 *mapped_velocity, global const Centre *centre,
                         global const int *places, global const Waypoint *path, const MapSteps steps) {
    const uint i = counts.sources + get_global_id(0);
    if (i >= counts.count || velocity[i].w == GONE) return;
    const Real dt = steps.dt;
    Tracer tracer = {SYSTEM, path, places, centre->planets, i, velocity[i].w, steps.start + steps.first * dt, dt,
                     mapped_position[i].xyz, mapped_velocity[i].xyz, mapped_velocity[i].w}, *it = &tracer;
    if (it->mapped_dt == 0)
        it->x = position_mass[i].xyz - path[it->planets].position_gm.xyz, it->v = velocity[i].xyz - path[it->planets].velocity_radius.xyz, it->mapped_dt = EXACT;

    // Two loops, so that a GPU's items take their steps of each kind together.
    for (uint done = 0; done < steps.count;) {
        bool is_close = is_near(it);
        if (!is_close && it->mapped_dt != dt) remap(it, dt);
        for (Real3 pull = pull_of_planets(it, it->x, 0, true); !is_close && done < steps.count; is_close = is_near(it)) {
            it->v += dt / 2 * other_pull(it, it->x, it->v, 0, true, dt / 2);
            it->v += dt / 2 * pull;
            kepler_drift_one(&it->x, &it->v, central_gm(it), dt);
            if (!finish_step(it, &steps, &done)) return;
            pull = pull_of_planets(it, it->x, 0, true);
            it->v += dt / 2 * pull;
            it->v += dt / 2 * other_pull(it, it->x, it->v, 0, true, dt / 2);
        }
        if (done < steps.count && it->mapped_dt != EXACT) remap(it, EXACT);
        for (Real time = 0; is_close && done < steps.count;) {
            time = extrapolate(it, time);
            if (time < 0) return;
            if (time < dt) continue;
            if (!finish_step(it, &steps, &done)) return;
            time = 0, is_close = is_near(it);
        }
    }
    mapped_position[i] = (Real4)(it->x, 0), mapped_velocity[i] = (Real4)(it->v, it->mapped_dt);
    if (!steps.is_last) return;
    if (it->mapped_dt != EXACT) remap(it, EXACT);
    put_motion(&it->system, i, it->path[it->planets].position_gm.xyz + it->x, it->path[it->planets].velocity_radius.xyz + it->v);
}
