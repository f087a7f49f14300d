// Collisions and escapes, whichever integrator finds them.
#include "lib/lanes.cl"
#include "nbody/system.cl"

typedef struct {
    Real3 position, velocity;
    Real mass, radius;
    uint place;
} Sphere;

ALWAYS_INLINE Real radius_of(const System *system, uint i) { return COLLISIONS ? system->radius[i] : 0; }
ALWAYS_INLINE bool is_gone(const System *system, uint i) { return (COLLISIONS || ESCAPES) && system->velocity[i].w == GONE; }
ALWAYS_INLINE bool looks_for_contacts(const System *system) { return COLLISIONS && (COLLISIONS != STOP || !system->counter->is_ignoring); }

// A macro, since Oclgrind cannot run what the function would be inlined as.
#define sphere_at(system, i) \
    ((Sphere){(system)->position_mass[i].xyz, (system)->velocity[i].xyz, (system)->position_mass[i].w, radius_of(system, i), i})

ALWAYS_INLINE void put_motion(const System *system, uint i, Real3 position, Real3 velocity) {
    require(is_finite(position) && is_finite(velocity), system->fault);
    system->position_mass[i] = (Real4)(position, system->position_mass[i].w);
    system->velocity[i] = (Real4)(velocity, system->velocity[i].w);
}

ALWAYS_INLINE void remove_body(const System *system, uint i) { system->position_mass[i].w = 0, system->velocity[i] = (Real4)(0, 0, 0, GONE); }

// The host sorts them, so their order here does not matter.
ALWAYS_INLINE void log_event(const System *system, uint kind, uint i, uint other, Real offset, Real energy) {
    const uint slot = atomic_inc(&system->counter->count);
    if (slot < system->counter->capacity) system->events[slot] = (Event){offset, energy, system->counts.interval, kind, system->ids[i], system->ids[other]};
    if (kind == STOP) atomic_or(&system->counter->is_stopped, 1);
}

// Whether two bodies that overlap are to collide. Those that have bounced are left to part.
ALWAYS_INLINE bool is_collision(Real3 d, Real3 w) { return COLLISIONS != BOUNCE || inner(d, w) < 0; }

// Makes two spheres that touch merge or bounce, `offset` into the sub-interval, and logs that. The heavier
// ends up as `a`. Their masses and radii are changed in the system too, but their motion is not.
ALWAYS_INLINE void collide(const System *system, Sphere *a, Sphere *b, Real offset) {
    if (b->mass > a->mass || (b->mass == a->mass && system->ids[b->place] < system->ids[a->place])) {
        const Sphere heavier = *b;
        *b = *a, *a = heavier;
    }
    const Real3 d = b->position - a->position, w = b->velocity - a->velocity;
    const Real share = b->mass / (a->mass + b->mass), reduced = a->mass * share;
    Real energy = 0;
    if (COLLISIONS == BOUNCE) {
        const Real e = system->constants->restitution;
        const Real3 normal = d * (inner(d, w) / inner(d, d));
        energy = reduced * (1 - e * e) * inner(normal, normal) / 2;
        a->velocity += share * (1 + e) * normal, b->velocity -= (1 - share) * (1 + e) * normal;
    } else if (COLLISIONS == MERGE) {
        energy = reduced * inner(w, w) / 2 - system->constants->g * a->mass * b->mass * potential_between(system, a->place, b->place, d);
        // Many tracers can strike one body at once, and must leave it alone.
        if (b->mass > 0) {
            a->position += share * d, a->velocity += share * w, a->mass += b->mass;
            a->radius = cbrt(a->radius * a->radius * a->radius + b->radius * b->radius * b->radius);
            system->position_mass[a->place].w = a->mass, system->radius[a->place] = a->radius;
        }
        b->mass = 0;
        remove_body(system, b->place);
    }
    log_event(system, COLLISIONS, a->place, b->place, offset, energy);
}

// How long ago two spheres that overlap by a little first touched.
ALWAYS_INLINE Real time_since_contact(Sphere a, Sphere b, Real at_most) {
    const Real3 d = b.position - a.position;
    const Real r = sqrt(inner(d, d)), depth = (a.radius + b.radius - r) * r, closing = -inner(d, b.velocity - a.velocity);
    return depth < closing * at_most ? depth / closing : 0;
}

// Logs and removes a body that has this `potential` from the others.
ALWAYS_INLINE void escape(const System *system, Sphere it, Real potential, Real offset, Real time) {
    const Real3 v = it.velocity + system->constants->boost.xyz;
    const Real outside = external_field(system->potentials, it.position, time).w;
    log_event(system, ESCAPE, it.place, it.place, offset, it.mass * (inner(v, v) / 2 + potential + outside));
    remove_body(system, it.place);
}
