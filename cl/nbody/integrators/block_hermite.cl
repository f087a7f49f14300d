// Hermite's scheme with individual steps, each a power of two shorter than the sub-interval (Makino and
// Aarseth, PASJ 44, 1992). A block step has two phases: every body is predicted, and those that are due
// are corrected. The device finds each block's time itself, and does nothing once the sub-interval is over.
#include "nbody/integrators/one_item.cl"
#include "nbody/integrators/block_lanes.cl"

#define BLOCK_ARGUMENTS \
    SYSTEM_ARGUMENTS, global BlockBody *bodies, global Real *source_arrays, global uint *due, global Block *blocks, const BlockInterval interval
#define STEPPER {SYSTEM, bodies, sources_in(source_arrays, counts.sources), due, blocks, interval}

typedef struct {
    System system;
    global BlockBody *bodies;
    Sources sources;
    global uint *due;
    global Block *blocks;
    BlockInterval interval;
} Stepper;

ALWAYS_INLINE Real time_of(const Stepper *it, ulong ticks) { return (long)ticks * (it->interval.length / END); }
ALWAYS_INLINE Real gm_of(const Stepper *it, uint i) { return it->system.constants->g * it->system.position_mass[i].w; }

// Bodies that are not due have steps that end no sooner than the next multiple of the time's lowest bit.
ALWAYS_INLINE ulong time_after(Block last) {
    const ulong lowest = (last.now | END) & -(last.now | END), step = END >> last.deepest;
    return last.now >= END ? END + 1 : last.now + (step < lowest ? step : lowest);
}

// A step can be twice the last, where that keeps it in time with the others of its length.
ALWAYS_INLINE uint level_for(const Stepper *it, Real dt, uint last, ulong now) {
    const Real steps = it->interval.length / dt;
    const int wanted = steps > 1 ? (int)(as_ulong(steps) >> 52) - 1022 : 0;
    require(wanted <= DEEPEST, it->system.fault);
    if (wanted > DEEPEST) return 0;
    if (wanted >= (int)last || last == UNSTARTED) return wanted;
    return now & (END >> last) ? last : last - 1;
}

// Aarseth's criterion, from the higher derivatives that a step has shown. The first has only the lower.
ALWAYS_INLINE Real aarseth_step(const Stepper *it, Motion from, Motion to, Real tide, Real dt) {
    const Real a2 = inner(to.acceleration, to.acceleration), j2 = inner(to.jerk, to.jerk), fraction = it->interval.fraction;
    if (dt == 0) return 0.25 * fraction * inverse_root(larger(tide, a2 > 0 ? fmin(j2 / a2, 1e4 * tide + 1e-200) : 0) + 1e-200);
    const Real3 change = (from.acceleration - to.acceleration) / dt;
    const Real3 snap = (6 * change + 2 * from.jerk + 4 * to.jerk) / dt, crackle = (12 * change + 6 * (from.jerk + to.jerk)) / (dt * dt);
    const Real s2 = inner(snap, snap), below = sqrt(j2 * inner(crackle, crackle)) + s2;
    // Where pulls cancel, all these are rounding errors. The tide then sets a floor.
    const Real floor = 1e-3 * fraction * inverse_root(tide + 1e-200);
    return below > 0 ? larger(fraction * sqrt((sqrt(a2 * s2) + j2) / below), fmin(floor, dt)) : INFINITY;
}

ALWAYS_INLINE void put_source(const Stepper *it, uint i, Real3 position, Real3 velocity, Real gm) {
    const Sources to = it->sources;
    store_vector(position, to.position + i, to.stride), store_vector(velocity, to.velocity + i, to.stride);
    to.gm[i] = gm;
    if (COLLISIONS) to.radius[i] = gm > 0 ? it->system.radius[i] : 0;
    if (OWN_SOFTENING) to.softness[i] = softness_of(it->system.softenings[min(i, it->system.counts.count - 1)]);
}

ALWAYS_INLINE Target target_at(const Stepper *it, uint i, int partner, ulong now) {
    const Sources from = it->sources;
    const Real radius = radius_of(&it->system, i), softness = SOFTNESS(it->system.softenings, i);
    if (i < it->system.counts.sources)
        return (Target){load_vector(from.position + i, from.stride), load_vector(from.velocity + i, from.stride), from.gm[i], radius, softness, i, partner};
    const Motion tracer = predicted(motion_of(&it->system, it->bodies, i), time_of(it, now - it->bodies[i].tick));
    return (Target){tracer.position, tracer.velocity, 0, radius, softness, NOBODY, NOBODY};
}

// The pull of two sources on each other as the last block found it, relative to the first.
ALWAYS_INLINE Motion last_mutual_pull(const Stepper *it, uint i, uint j) {
    const Target a = target_at(it, i, NOBODY, 0), b = target_at(it, j, NOBODY, 0);
    return own_pull(b.position - a.position, b.velocity - a.velocity, a.gm + b.gm, soft2_between(&it->system, i, j));
}

ALWAYS_INLINE void form_pair(const Stepper *it, uint i, uint j) {
    const Motion first = motion_of(&it->system, it->bodies, i), relative = shifted(motion_of(&it->system, it->bodies, j), -1, first);
    put(&it->system, it->bodies, i, shifted(first, gm_of(it, j) / (gm_of(it, i) + gm_of(it, j)), relative));
    put(&it->system, it->bodies, j, shifted(relative, -1, last_mutual_pull(it, i, j)));
    it->bodies[i].pairing = RESOLVED, it->bodies[i].level = max(it->bodies[i].level, it->bodies[j].level);
}

// Two bodies with mass collide. Their pulls on each other are taken out, and put back as they then are.
ALWAYS_INLINE void resolve_contact(const Stepper *it, uint i, uint j, ulong now) {
    const System *system = &it->system;
    const Motion first = motion_of(system, it->bodies, i), relative = shifted(motion_of(system, it->bodies, j), -1, first);
    const Real gm = gm_of(it, i) + gm_of(it, j), share = gm_of(it, j) / gm, time = time_of(it, now);
    const Motion centre = shifted(first, share, relative), tidal = shifted(relative, -1, last_mutual_pull(it, i, j));
    Sphere a = sphere_at(system, i), b = sphere_at(system, j);
    collide(system, &a, &b, time - time_since_contact(a, b, time));
    it->bodies[i].level = it->bodies[j].level = max(it->bodies[i].level, it->bodies[j].level);
    if (COLLISIONS == MERGE) put(system, it->bodies, a.place, centre);
    if (COLLISIONS != BOUNCE) return;
    const Real3 w = a.place == i ? b.velocity - a.velocity : a.velocity - b.velocity;
    const Motion parting = shifted((Motion){tidal.position, w, tidal.acceleration, tidal.jerk}, 1, own_pull(tidal.position, w, gm, soft2_between(system, i, j)));
    put(system, it->bodies, i, shifted(centre, -share, parting)), put(system, it->bodies, j, shifted(centre, 1 - share, parting));
}

ALWAYS_INLINE void note_if_due(const Stepper *it, uint i, ulong now, global Block *block) {
    if (it->bodies[i].tick + (END >> it->bodies[i].level) == now) it->due[GROUP == 1 && IN_ONE_GROUP ? block->due++ : atomic_inc(&block->due)] = i;
}

ALWAYS_INLINE void predict_single(const Stepper *it, uint i, ulong now, global Block *block) {
    const bool is_there = !is_gone(&it->system, i);
    if (i < it->system.counts.sources) {
        const Motion there = predicted(motion_of(&it->system, it->bodies, i), time_of(it, now - it->bodies[i].tick));
        put_source(it, i, is_there ? there.position : (Real3)(FAR_AWAY), there.velocity, gm_of(it, i));
    }
    if (is_there) note_if_due(it, i, now, block);
}

ALWAYS_INLINE void predict_pair(const Stepper *it, uint i, uint j, ulong now, global Block *block) {
    const Real dt = time_of(it, now - it->bodies[i].tick), gm = gm_of(it, i) + gm_of(it, j), share = gm_of(it, j) / gm;
    const Motion centre = predicted(motion_of(&it->system, it->bodies, i), dt), relative = motion_of(&it->system, it->bodies, j);
    Motion apart = {(Real3)(0), (Real3)(0), (Real3)(0), (Real3)(0)};
    if (it->bodies[i].pairing == RESOLVED) apart = shifted(osculating(relative, gm, dt), 1, predicted(departure(relative), dt));
    const Motion first = shifted(centre, -share, apart), second = shifted(centre, 1 - share, apart);
    put_source(it, i, first.position, first.velocity, gm_of(it, i)), put_source(it, j, second.position, second.velocity, gm_of(it, j));
    note_if_due(it, i, now, block);
}

// The body that this one chose in the last block, to collide with or else to pair with, if that chose it too.
ALWAYS_INLINE int mutual_choice(const Stepper *it, uint i, ulong last, bool *is_contact) {
    global const BlockBody *bodies = it->bodies;
    const int contact = COLLISIONS ? bodies[i].contact : NOBODY, partner = bodies[i].partner;
    *is_contact = contact != NOBODY && bodies[contact].contact == (int)i && bodies[i].tick == last && bodies[contact].tick == last;
    if (*is_contact) return contact;
    return partner != NOBODY && bodies[partner].partner == (int)i && bodies[partner].tick == bodies[i].tick ? partner : NOBODY;
}

// Collides or pairs two bodies that chose each other, while the sources are still where the last block had them.
// The one with the lower index acts for both.
ALWAYS_INLINE void settle_body(const Stepper *it, uint i, ulong last) {
    bool is_contact;
    const int other = mutual_choice(it, i, last, &is_contact);
    if (other < (int)i) return;
    if (is_contact) resolve_contact(it, i, other, last);
    else if (it->bodies[i].pairing == SINGLE) form_pair(it, i, other);
}

// The first phase, for one body, after `settle_body`.
ALWAYS_INLINE void predict_body(const Stepper *it, uint i, ulong last, ulong now, global Block *block) {
    bool is_contact;
    const int other = mutual_choice(it, i, last, &is_contact);
    if (other == NOBODY) predict_single(it, i, now, block);
    else if (other < (int)i) return;
    else if (is_contact) predict_single(it, i, now, block), predict_single(it, other, now, block);
    else predict_pair(it, i, other, now, block);
}

ALWAYS_INLINE void schedule(const Stepper *it, uint i, uint level, int partner, int contact, global Block *block) {
    global BlockBody *body = it->bodies + i;
    body->tick = block->now, body->level = level, body->partner = block->now == END ? NOBODY : partner, body->contact = contact;
    if (IN_ONE_GROUP && i < it->system.counts.sources)
        copy_motion(it->sources, i, motion_of(&it->system, it->bodies, i), block->now, partner == NOBODY && contact == NOBODY ? block->now + (END >> level) : 0);
    if (GROUP == 1 && IN_ONE_GROUP) block->deepest = max(block->deepest, level);
    else atomic_max(&block->deepest, level);
}

ALWAYS_INLINE Real contact_step(const Stepper *it, Pull pull) {
    return looks_for_contacts(&it->system) ? inverse_root(pull.closing2 + 1e-200) : INFINITY;
}

ALWAYS_INLINE void correct_single(const Stepper *it, uint i, const Target *me, Pull pull, global Block *block) {
    const System *system = &it->system;
    const Real dt = time_of(it, block->now - it->bodies[i].tick), time = time_of(it, block->now);
    const Motion from = motion_of(system, it->bodies, i);
    Motion to = corrected(from, pull.acceleration, pull.jerk, dt);
    const Real step = fmin(aarseth_step(it, from, to, pull.tide, dt), contact_step(it, pull));
    int partner = NOBODY, contact = looks_for_contacts(system) ? pull.contact : NOBODY;
    if (contact != NOBODY && me->gm == 0) {
        const Target other = target_at(it, contact, NOBODY, 0);
        Sphere a = {other.position, other.velocity, other.gm / system->constants->g, other.radius, contact};
        Sphere b = {to.position, to.velocity, 0, me->radius, i};
        collide(system, &a, &b, time - time_since_contact(a, b, time));
        to.velocity = b.velocity, contact = NOBODY;
    } else if (contact == NOBODY && it->interval.has_pairs && me->gm > 0 && pull.tide - pull.strongest < FORMS / 2 * pull.strongest) {
        const Target other = target_at(it, pull.neighbour, NOBODY, 0);
        const Real3 r = other.position - me->position, w = other.velocity - me->velocity;
        if (other.gm > 0 && can_pair(r, w, me->gm + other.gm, me->radius + other.radius, pull.tide - pull.strongest, FORMS)) partner = pull.neighbour;
    }
    put(system, it->bodies, i, to);
    schedule(it, i, level_for(it, step, it->bodies[i].level, block->now), partner, contact, block);
}

ALWAYS_INLINE void correct_pair(const Stepper *it, uint i, uint j, Pull first, Pull second, global Block *block) {
    const System *system = &it->system;
    const Real dt = time_of(it, block->now - it->bodies[i].tick), gm = gm_of(it, i) + gm_of(it, j), share = gm_of(it, j) / gm;
    const Real tide = larger(first.tide, second.tide), fraction = it->interval.fraction;
    const Real3 perturbation = second.acceleration - first.acceleration, its_rate = second.jerk - first.jerk;
    const Motion from = motion_of(system, it->bodies, i);
    const Motion centre = corrected(from, first.acceleration + share * perturbation, first.jerk + share * its_rate, dt);
    Motion relative = perturbed_orbit(motion_of(system, it->bodies, j), gm, perturbation, its_rate, dt);
    Real step = fmin(aarseth_step(it, from, centre, tide, dt), fmin(contact_step(it, first), contact_step(it, second)));

    const Real reach = radius_of(system, i) + radius_of(system, j);
    const bool is_touched = COLLISIONS && (first.contact != NOBODY || second.contact != NOBODY);
    const bool stays = block->now < END && !is_touched && can_pair(relative.position, relative.velocity, gm, reach, tide, PARTS);
    // Tracers raise no tide, but must feel both bodies.
    const bool is_point = stays && system->counts.count == system->counts.sources && is_unperturbed(relative, gm, larger(first.strongest, second.strongest), fraction);
    if (is_point) relative.acceleration = relative.jerk = 0;
    else step = fmin(step, stays ? paired_step(relative, gm, tide, fraction) : 0.25 * fraction * pair_time(relative, gm));
    if (!stays) relative = shifted(relative, 1, own_pull(relative.position, relative.velocity, gm, 0));
    put(system, it->bodies, i, stays ? centre : shifted(centre, -share, relative));
    put(system, it->bodies, j, stays ? relative : shifted(centre, 1 - share, relative));
    const uint level = level_for(it, step, it->bodies[i].level, block->now);
    it->bodies[i].pairing = is_point ? UNPERTURBED : stays ? RESOLVED : SINGLE;
    schedule(it, i, level, stays ? (int)j : NOBODY, NOBODY, block), schedule(it, j, level, stays ? (int)i : NOBODY, NOBODY, block);
}

ALWAYS_INLINE Target due_target(const Stepper *it, uint i, ulong now) {
    return target_at(it, i, it->bodies[i].pairing == SINGLE ? NOBODY : it->bodies[i].partner, now);
}

// The second phase, for `count` of the bodies that are due, from the place `first` in their list. The group sums the
// pulls on each and on any partner, and then a different warp corrects each. `scratch` has room for those pulls after ADDERS.
ALWAYS_INLINE void correct_some(const Stepper *it, uint first, uint count, global Block *block, local Pull *scratch) {
    const Real soft2 = shared_soft2(&it->system), time = it->interval.start + time_of(it, block->now);
    const uint me = get_local_id(0), present = min(count, block->due - first);
    local Pull *pulls = scratch + ADDERS;
    Target targets[MOST_TARGETS];
    Pulls sums[MOST_TARGETS];
#pragma unroll
    for (uint t = 0; t < count; t++) targets[t] = due_target(it, it->due[first + min(t, present - 1)], block->now);
    sum_pulls(it->sources, soft2, targets, count, sums);
#pragma unroll
    for (uint t = 0; t < count; t++) {
        const Pull total = total_of(sums + t, scratch);
        if (me == 0) pulls[2 * t] = total;
    }
#pragma unroll 1
    for (uint t = 0; t < present; t++) {
        const uint i = it->due[first + t];
        if (it->bodies[i].pairing == SINGLE) continue;
        const Target other = target_at(it, it->bodies[i].partner, i, block->now);
        Pulls sum;
        sum_pulls(it->sources, soft2, &other, 1, &sum);
        const Pull total = total_of(&sum, scratch);
        if (me == 0) pulls[2 * t + 1] = total;
    }
    group_sync();
    const uint t = me / (GROUP / MOST_TARGETS);
    if (me % (GROUP / MOST_TARGETS) > 0 || t >= present) return;
    const uint i = it->due[first + t];
    const Target own = due_target(it, i, block->now);
    Pull on_own = pulls[2 * t];
    add_other_forces(&it->system, it->sources, &own, i, time, it->interval.length, &on_own);
    if (own.partner == NOBODY) correct_single(it, i, &own, on_own, block);
    else {
        const Target other = target_at(it, own.partner, i, block->now);
        Pull on_other = pulls[2 * t + 1];
        add_other_forces(&it->system, it->sources, &other, own.partner, time, it->interval.length, &on_other);
        correct_pair(it, i, own.partner, on_own, on_other, block);
    }
}

kernel void block_begin(BLOCK_ARGUMENTS) {
    const Stepper it = STEPPER;
    const uint i = get_global_id(0);
    if (i < counts.count) bodies[i] = (BlockBody){(Real3)(0), (Real3)(0), 0, UNSTARTED, SINGLE, NOBODY, NOBODY, 0};
    if (i >= counts.sources && i < it.sources.stride) put_source(&it, i, FAR_AWAY, 0, 0);
    if (IN_ONE_GROUP && i < it.sources.stride)
        copy_motion(it.sources, i, (Motion){(Real3)(FAR_AWAY), (Real3)(0), (Real3)(0), (Real3)(0)}, 0, i < counts.sources ? 0 : LONG_MAX);
    if (i == 0) blocks[0] = (Block){0, UNSTARTED, 0}, blocks[1] = (Block){0, 0, 0};
}

// Bodies with different steps do not pull on each other quite equally. Where mergers are to keep an isolated system's
// momentum, it is noted before each sub-interval, and what the steps have added to it is taken away after.
kernel void block_keep_momentum(SYSTEM_ARGUMENTS, global Real4 *noted, uint is_after) {
    if (get_global_id(0) > 0) return;
    Real4 total = 0;
    for (uint i = 0; i < counts.sources; i++) total += position_mass[i].w * (Real4)(velocity[i].xyz, 1);
    const Real4 drift = (Real4)((total.xyz - noted->xyz) / total.w, 0);
    for (uint i = 0; is_after && i < counts.sources; i++) velocity[i] -= position_mass[i].w > 0 ? drift : 0;
    *noted = total;
}

#if IN_ONE_GROUP

// On a CPU, one core takes many blocks in the time that a launch would cost. `turns` is even.
GROUP_KERNEL void block_steps(BLOCK_ARGUMENTS, uint turns) {
    const Stepper it = STEPPER;
    local Pull scratch[ADDERS + 2];
    for (uint turn = 0; turn < turns; turn++) {
        const Block last = blocks[turn % 2];
        global Block *block = blocks + (1 - turn % 2);
        *block = (Block){COLLISIONS == STOP && counter->is_stopped ? END + 1 : time_after(last), 0, 0};
        if (last.now > END) break;
        const long now = block->now;
        global const long *ends = copied_ends(it.sources);
        for (uint k = 0; k < last.due; k++) settle_body(&it, due[k], last.now);
        predict_lanes(it.sources, now, time_of(&it, 1));
        for (uint i = 0; i < counts.count; i++) {
            while (i % WIDTH == 0 && i + WIDTH < counts.sources && !is_any(vload8(0, ends + i) <= now)) i += WIDTH;
            if (i >= counts.sources || ends[i] <= now) predict_body(&it, i, last.now, now, block);
        }
        for (uint k = 0; k < block->due; k++) correct_some(&it, k, 1, block, scratch);
    }
}

#else

kernel void block_predict(BLOCK_ARGUMENTS, uint parity) {
    const Stepper it = STEPPER;
    const Block last = blocks[parity];
    const uint i = get_global_id(0);
    if (i < counts.count && last.now <= END) settle_body(&it, i, last.now), predict_body(&it, i, last.now, time_after(last), blocks + (1 - parity));
    if (i == 0) blocks[1 - parity].now = time_after(last);
}

// With many bodies due, a group takes several at once, so that it reads the sources less often.
GROUP_OR_ITEM_KERNEL void block_correct(BLOCK_ARGUMENTS, uint parity) {
    if (ONE_ITEM && get_local_id(0) > 0) return;
    const Stepper it = STEPPER;
    local Pull scratch[ADDERS + 2 * MOST_TARGETS];
    global Block *block = blocks + (1 - parity);
    const uint groups = get_num_groups(0), count = block->due;
    if (MOST_TARGETS > 1 && count > 2 * groups)
        for (uint k = get_group_id(0) * MOST_TARGETS; k < count; k += groups * MOST_TARGETS) correct_some(&it, k, MOST_TARGETS, block, scratch);
    else
        for (uint k = get_group_id(0); k < count; k += groups) correct_some(&it, k, 1, block, scratch);
    if (get_global_id(0) == 0) blocks[parity].deepest = blocks[parity].due = 0;
}

#endif
