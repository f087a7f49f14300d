// What the flocking kernels share. Positions are relative to the middle of the domain.
// position.w holds the bits of the boid's id, and velocity.w how many it last lined up with. For a
// predator, they hold how far away it frightens boids and how strongly.
#include "lib/cluster.cl"

// The values of MODEL and BOUNDARY.
#define REYNOLDS 0
#define VICSEK 1
#define COUZIN 2
#define PERIODIC 0
#define WALLS 1

typedef struct {
    float3 half_size;
    float wall_margin;  // the distance at which walls and obstacles begin to repel
    float radius2, personal2, inverse_personal2, orientation2;
    float view;  // c |c|, where c is the cosine of half the field of view
    float separation, alignment, cohesion, max_acceleration;
    float min_speed, max_speed, dt, noise;
    float turn;   // the most radians in a sub-interval
    float scale;  // speed^2 / radius
    uint count;
} Rules;


// Added to squared distances, so that they can be divided by.
static inline float tiny2(const Rules *rules) { return 1e-12f * rules->radius2; }

// Where a candidate lies, from each member of a cluster. A boid is among its own candidates.
typedef struct {
    Lanes3 offset;
    Lanes r2;
    LaneMask is_near;
} Separation;

ALWAYS_INLINE Separation separation_of(Candidate other, const Rules *rules) {
    Lanes3 d = other.offset;
    if (FLAT) d.y = 0.0f;
    const Lanes r2 = d.x * d.x + tiny2(rules) + d.y * d.y + d.z * d.z;
    const Separation separation = {d, r2, r2 < other.served * rules->radius2};
    return separation;
}

static inline float3 unit_or(float3 v, float3 otherwise) {
    return dot3(v, v) > 1e-30f ? v * rsqrt(dot3(v, v)) : otherwise;
}

// A unit vector at right angles to the unit vector `ahead`, and within the plane of a 2-D flock.
static inline float3 sideways(float3 ahead) {
    const float3 helper = fabs(ahead.y) < 0.9f ? (float3)(0.0f, 1.0f, 0.0f) : (float3)(0.0f, 0.0f, 1.0f);
    return unit_or(cross(helper, ahead), ahead);
}

// Turns one unit vector towards another, by no more than `most` radians.
static inline float3 turned(float3 ahead, float3 wanted, float most) {
    const float along = dot3(ahead, wanted);
    if (along >= cos(most)) return wanted;
    const float3 across = cross(cross(ahead, wanted), ahead);
    return cos(most) * ahead + sin(most) * (dot3(across, across) > 1e-10f ? unit_or(across, ahead) : sideways(ahead));
}

// Wraps what has crossed a periodic face, or reflects it from a wall.
static inline void confine(const Grid *grid, const Rules *rules, float3 *p, float3 *v) {
#if BOUNDARY == PERIODIC
    *p = grid_offset(grid, (float3)(0.0f), *p);
#elif BOUNDARY == WALLS
    const float3 wall = rules->half_size;
    *v = select(*v, -sign(*p) * fabs(*v), fabs(*p) > wall);
    *p = clamp(*p, -wall, wall);
#endif
}
