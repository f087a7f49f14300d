// What the flocking kernels share. Positions are relative to the middle of the domain.
// position.w holds the bits of the boid's id, and velocity.w how many it last lined up with.
#include "lib/grid.cl"
#include "lib/lanes.cl"

// The values of MODEL and BOUNDARY.
#define REYNOLDS 0
#define VICSEK 1
#define COUZIN 2
#define PERIODIC 0
#define WALLS 1

typedef struct {
    float4 half_size;  // w: the distance at which walls and obstacles begin to repel
    float radius2, personal2, orientation2;
    float view;  // c |c|, where c is the cosine of half the field of view
    float separation, alignment, cohesion, max_acceleration;
    float min_speed, max_speed, dt, noise;
    float turn;   // the most radians in a sub-interval
    float scale;  // speed^2 / radius
    uint count, unused;
} Rules;

typedef struct {
    float4 position;  // w: how far away it frightens
    float4 velocity;  // w: how strongly
} Predator;

// In a wide periodic box all of a run is in one image, so it is enough to move p there. In a NARROW
// one each pair finds its own.
#define NEAREST(d, axis) (NARROW ? GRID_NEAREST(d, &grid, axis) : (d))

static inline float3 image_near(const Grid *grid, float3 p, float3 other) {
    return BOUNDARY == PERIODIC && !NARROW ? p + grid->period.xyz * GRID_PERIODS(other - p, grid, xyz) : p;
}

// Added to squared distances, so that they can be divided by.
#define TINY (1e-12f * rules.radius2)

// Runs the statements up to END_NEIGHBOURS for the boids j within the radius of p, its own included.
// They can use the offset dx, dy, dz, its square r2, and `near`, which is 0 in lanes that hold no
// such boid and otherwise 1.
#define FOR_EACH_NEIGHBOUR(j, p)                                                            \
    FOR_EACH_RUN(run, &grid, starts, p) {                                                   \
        const float3 from = image_near(&grid, p, sorted_position[run.x].xyz);               \
        _Pragma("unroll 2") for (uint j = run.x; j < run.y; j += LANES) {                   \
            LOAD(sorted_position, j, its_x, its_y, its_z, its_id);                          \
            const Lanes dx = NEAREST(its_x - from.x, x), dz = NEAREST(its_z - from.z, z);   \
            const Lanes dy = FLAT ? (Lanes)(0.0f) : NEAREST(its_y - from.y, y);             \
            const Lanes r2 = dx * dx + TINY + dy * dy + dz * dz;                            \
            if (WORTH_TAKING(r2 < rules.radius2)) {                                         \
                const Lanes near = IN_RUN(j, r2 < rules.radius2) ? (Lanes)(1.0f) : (Lanes)(0.0f);
#define END_NEIGHBOURS }}}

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
    const float3 wall = rules->half_size.xyz;
    *v = select(*v, -sign(*p) * fabs(*v), fabs(*p) > wall);
    *p = clamp(*p, -wall, wall);
#endif
}
