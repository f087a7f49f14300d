// Many few-body systems at once. A member's BODIES are together in the arrays, and it has constants of its own.
//
// `coordinates` has four vectors for each body: its x and u as `member.cl` keeps them, and then their tangents.
// MEGNO is from Cincotta and Simo (A&AS 147, 2000).
#include "nbody/ensemble/member.cl"
#include "nbody/ensemble/member_state.cl"

#define ENSEMBLE_ARGUMENTS SYSTEM_ARGUMENTS, global Real4 *coordinates, global Member *members, uint groups

// Gathers a value from each lane's member `m`. Lanes past the end repeat the last.
#define MEMBER_IN(lane) min((uint)get_global_id(0) * WIDTH + (lane), counts.count / BODIES - 1)
#define GATHER(into, value)                         \
    {                                               \
        RealArray gathered;                         \
        for (uint lane = 0; lane < WIDTH; lane++) { \
            const uint m = MEMBER_IN(lane);         \
            gathered.each[lane] = (value);          \
        }                                           \
        into = gathered.all;                        \
    }
#define GATHER_VECTORS(into, value) { GATHER(into.x, (value).x) GATHER(into.y, (value).y) GATHER(into.z, (value).z) }
#define FOR_MY_MEMBERS(lane, m) for (uint lane = 0, m = get_global_id(0) * WIDTH; lane < WIDTH && m < counts.count / BODIES; lane++, m++)
// Where the body in the place k of a member's coordinates is kept.
#define PLACE(m, k) ((m) * BODIES + ((k) < PLANETS ? BODY_OF(k) : PRIMARY))

ALWAYS_INLINE Masses masses_of(ENSEMBLE_ARGUMENTS) {
    Masses masses = {SYSTEM};
    const uint first = MEMBER_IN(0);
    masses.system.velocity += first * BODIES, masses.system.constants += first;
    masses.system.potentials += first * EXTERNAL_POTENTIALS, masses.system.group_forces += first * groups;
    FOR_PLANETS(j, -1) {
        const int k = j < 0 ? PLANETS : j;
        GATHER(masses.gm[k], constants[m].g * position_mass[PLACE(m, k)].w)
        GATHER(masses.radius[k], COLLISIONS ? radius[PLACE(m, k)] : 0)
        GATHER(masses.hill2[k], coordinates[4 * PLACE(m, k)].w)
    }
    GATHER(masses.soft2, constants[m].soft2)
    masses.central = masses.gm[PLANETS], masses.inverse_central = 1 / masses.central;
    return masses;
}
#define MASSES masses_of(SYSTEM_MEMBERS, coordinates, members, groups)

ALWAYS_INLINE Reals squared_length(const Coordinates *it) {
    Reals sum = 0;
    FOR_PLANETS(k, -1) sum += inners(it->x[k < 0 ? PLANETS : k], it->x[k < 0 ? PLANETS : k]) + inners(it->u[k < 0 ? PLANETS : k], it->u[k < 0 ? PLANETS : k]);
    return sum;
}

// Starts every member from its bodies' true positions and velocities, with a tangent that points anywhere.
kernel void ensemble_start(ENSEMBLE_ARGUMENTS, Real time) {
    if (get_global_id(0) * WIDTH >= counts.count / BODIES) return;
    FOR_MY_MEMBERS(lane, m) {
        Real4 moment = 0, momentum = 0;
        for (uint i = m * BODIES; i < (m + 1) * BODIES; i++) moment += position_mass[i].w * (Real4)(position_mass[i].xyz, 1), momentum += position_mass[i].w * velocity[i];
        const Real4 primary = position_mass[PLACE(m, PLANETS)];
        for (int k = 0; k < BODIES; k++) {
            const uint i = PLACE(m, k);
            const Real hill = cbrt(position_mass[i].w / (3 * primary.w));
            global Real4 *own = coordinates + 4 * i;
            own[0] = (Real4)(k < PLANETS ? position_mass[i].xyz - primary.xyz : moment.xyz / moment.w, hill * hill);
            own[1] = (Real4)(k < PLANETS ? velocity[i].xyz - momentum.xyz / moment.w : momentum.xyz / moment.w, 0);
            // With no outside force the barycentre only moves straight on, which would hide the orbits' own growth.
            const Real size = k < PLANETS || EXTERNAL_POTENTIALS || USER_FORCE ? 1 : 0;
            own[2] = size * sin((Real4)(1, 2, 4, 0) * (k + 1.3)), own[3] = size * sin((Real4)(3, 5, 7, 0) * (k + 1.7));
        }
    }
    const Masses masses = MASSES;
    Coordinates it;
    for (int k = 0; k < BODIES; k++) {
        GATHER_VECTORS(it.x[k], coordinates[4 * PLACE(m, k)]) GATHER_VECTORS(it.u[k], coordinates[4 * PLACE(m, k) + 1])
    }
    const Reals energy = energy_of(&masses, &it, time);
    FOR_MY_MEMBERS(lane, m) members[m] = (Member){SURVIVED, 0, real_in(energy, lane), real_in(energy, lane), 0, 0};
}

// Takes `steps` of the length `dt`. The one with the number n begins at start + n dt, and the first here has the number `first`.
kernel void ensemble_step(ENSEMBLE_ARGUMENTS, Real start, Real first, Real dt, uint steps) {
    if (get_global_id(0) * WIDTH >= counts.count / BODIES) return;
    const Masses masses = MASSES;
    Phase phase;
    FOR_SETS(set) FOR_PLANETS(j, -1) {
        const int k = j < 0 ? PLANETS : j;
        GATHER_VECTORS(phase.sets[set].x[k], coordinates[4 * PLACE(m, k) + 2 * set])
        GATHER_VECTORS(phase.sets[set].u[k], coordinates[4 * PLACE(m, k) + 2 * set + 1])
    }
    Reals outcome, age, growth, area, escape2;
    GATHER(outcome, members[m].outcome) GATHER(age, members[m].time) GATHER(growth, members[m].growth) GATHER(area, members[m].megno_area)
    GATHER(escape2, constants[m].escape2)
    const Reals age_at_first = age;

    for (uint s = 0; s < steps && is_any(outcome == SURVIVED); s++) {
        const Mask is_running = outcome == SURVIVED;
        const Real time = start + (first + s) * dt;
        const Reals before = MEGNO ? squared_length(phase.sets + (SETS - 1)) : 1;
        Reals left = is_running ? dt : (Reals)(0);
        if (WISDOM_HOLMAN) {
            const Reals mapped = has_encounter(&masses, phase.sets, dt) ? 0 : left;
            map_step(&masses, &phase, time, mapped);
            left -= mapped;
        }
        while (is_any((left > 0) & (outcome == SURVIVED))) {
            Mask touches;
            const Reals step = next_step(left, inspect(&masses, phase.sets, &touches));
            const Mask moves = (left > 0) & (outcome == SURVIVED);
            outcome = moves & touches ? COLLIDED : moves & (step != left) & ((step > SHORTEST_PART * dt) == 0) ? DIVERGED : outcome;
            const Reals taken = moves & (outcome == SURVIVED) ? step : 0;
            extrapolated_step(&masses, &phase, time + (dt - left), taken);
            left -= taken;
        }
        const Reals passed = is_running ? dt - left : 0;
        age += passed;
        Reals farthest2 = 0, size = 0;
        FOR_PLANETS(k, 0) farthest2 = most(inners(phase.sets[0].x[k], phase.sets[0].x[k]), farthest2), size += inners(phase.sets[0].u[k], phase.sets[0].u[k]);
        if (ESCAPES) outcome = (outcome == SURVIVED) & (farthest2 > escape2) ? ESCAPED : outcome;
        outcome = (outcome == SURVIVED) & ((size < INFINITY) == 0) ? DIVERGED : outcome;
        if (!MEGNO) continue;
        Coordinates *tangent = phase.sets + (SETS - 1);
        const Reals after = squared_length(tangent), shrink = is_running ? inverse_roots(after) : 1;
        growth += passed > 0 ? log(after / before) / 2 * (age - passed / 2) : 0;
        area += passed > 0 ? 2 * growth / age * passed : 0;
        FOR_PLANETS(j, -1) tangent->x[j < 0 ? PLANETS : j] = times(shrink, tangent->x[j < 0 ? PLANETS : j]), tangent->u[j < 0 ? PLANETS : j] = times(shrink, tangent->u[j < 0 ? PLANETS : j]);
    }

    const Coordinates *it = phase.sets;
    const Reals energy = energy_of(&masses, it, start + first * dt + (age - age_at_first));
    const Vectors primary = plus(it->x[PLANETS], 1, primary_offset(&masses, it)), recoil = recoil_of(&masses, it);
    FOR_MY_MEMBERS(lane, m) {
        if (members[m].outcome != SURVIVED) continue;
        const bool is_sound = real_in(outcome, lane) != DIVERGED;
        members[m].outcome = real_in(outcome, lane), members[m].time = real_in(age, lane);

        if (!is_sound) continue;
        members[m].energy = real_in(energy, lane), members[m].growth = real_in(growth, lane), members[m].megno_area = real_in(area, lane);
        FOR_PLANETS(j, -1) {
            const int k = j < 0 ? PLANETS : j;
            const uint i = PLACE(m, k);
            FOR_SETS(set) coordinates[4 * i + 2 * set].xyz = vector_in(phase.sets[set].x[k], lane), coordinates[4 * i + 2 * set + 1].xyz = vector_in(phase.sets[set].u[k], lane);
            position_mass[i].xyz = vector_in(k < PLANETS ? plus(primary, 1, it->x[k]) : primary, lane);
            velocity[i].xyz = vector_in(k < PLANETS ? plus(it->u[PLANETS], 1, it->u[k]) : minus(it->u[PLANETS], recoil), lane);
        }
    }
}
