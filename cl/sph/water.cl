// Weakly compressible SPH: what its kernels share.
//
// Everything is in the tank's own frame, about its middle. Density is held as the strain
// s = rho / rho0 - 1, which keeps its small changes exact, and pressure as p / rho0. A volume is
// relative to that of a fluid particle at rest.
#include "lib/grid.cl"
#include "lib/population.cl"

typedef struct {
    float3 gravity;
    float3 tank_low, tank_high;      // the inner faces, moved out by a paddle's stroke and by outlets' buffers
    float3 bounded;                  // 0 along periodic axes, which bear no weight, and 1 along the others
    float3 outlet_low, outlet_high;  // the faces that are outlets; the others are endlessly far
    float3 level_low, level_high;    // the z of the surface that each of those holds
    float3 lid_velocity;
    float sound_speed;
    float spacing;       // a particle is lost once it is this far beyond a face
    float spill_height;  // above this, leaving the tank is a spill and not a leak
    float h;
    float reach2, inverse_reach;        // the kernel reaches 2 h
    float peak;                         // a particle's volume times W at r = 0
    float diffusion;                    // 2 delta h c
    float artificial_viscosity;         // alpha h c
    float laminar_viscosity;            // 2 (d + 2) nu in d dimensions, or 2 nu in Morris's form
    float damping_start, damping_gain;  // waves are damped at the rate gain (x - start)^2
    float shifting;
    float dimensions;
    float surface_tension;  // over the density
    float contact_cosine;
    float wall_friction;
} Water;

// A sub-interval is a whole number of ticks, and the longest is 2^24 of them, so time adds up
// exactly without double precision.
#define LONGEST 0x1p24f

// The time, and what the tank's own motion then adds to gravity: `shaking` at the origin, which changes by
// `turning` for each metre along x, y and z, and the Coriolis force of its `spin`.
typedef struct {
    ulong ticks;
    ulong updates;
    float3 shaking, turning[3], spin, spin_rate;
    float dt;
    float mean_strain_rate;  // in a sealed tank, and otherwise 0
} Timer;

// Multipliers that turn the clock into two low-discrepancy series, one for the drift and one for shifting. They are the
// fractional parts of the golden ratio and of the square root of 2.
#define DRIFT 0x9e3779b9u
#define SHIFT 0x6a09e667u

// Adds a `step` to a position. In a long tank, slow water goes less far in a sub-interval than a float can tell, and would
// stick or run too fast. So the rounding is dithered, by one of those `series`, which keeps the mean speed right.
static inline float3 dithered_sum(float3 position, float3 step, global const Timer *timer, uint series) {
    const float dither = as_int((uint)(timer->ticks * series / (ulong)LONGEST)) * 0x1p-32f;
    const float3 last_place = as_float3(as_uint3(position) & 0x7f800000u) * 0x1p-23f;
    return position + (step != 0.0f ? step + dither * last_place : step);
}

static inline float3 gravity_at(const Water *water, global const Timer *timer, float3 p) {
    return water->gravity + timer->shaking + p.x * timer->turning[0] + p.y * timer->turning[1] + p.z * timer->turning[2];
}

static inline float3 free_fall(const Water *water, global const Timer *timer, float3 position, float3 velocity) {
    return gravity_at(water, timer, position) - 2.0f * (timer->spin.yzx * velocity.zxy - timer->spin.zxy * velocity.yzx);
}

// The part of that gravity which the walls bear.
static inline float3 weight_at(const Water *water, global const Timer *timer, float3 p) { return gravity_at(water, timer, p) * water->bounded; }

// The outward normal of the outlet whose buffer holds a point, or else 0.
static inline float3 outlet_normal(const Water *water, float3 p) {
    return p > water->outlet_high ? (float3)(1.0f) : p < water->outlet_low ? (float3)(-1.0f) : (float3)(0.0f);
}

static inline bool is_in_outlet(const Water *water, float3 p) { return dot3(outlet_normal(water, p), outlet_normal(water, p)) > 0.0f; }

// Each array holds a vector and a number in one float4, so that both are one load. It is named for
// the two, and these read the number.
static inline uint id_in(float4 position_id) { return as_uint(position_id.w); }
static inline float strain_in(float4 velocity_strain) { return velocity_strain.w; }
static inline float pressure_in(float4 position_pressure) { return position_pressure.w; }
static inline float volume_in(float4 vector_volume) { return vector_volume.w; }

static inline float4 with_id(float3 position, uint id) { return (float4)(position, as_float(id)); }

// What a wall particle belongs to: the tank, the paddle, an obstacle or an inlet, in that order.
#define TANK_TAG 0
#define PADDLE_TAG 1
typedef struct {
    uint tag;
    // A wall particle under an obstacle takes some of the water's force on that obstacle. The gauges of the obstacle
    // whose tag is `sharer` count this `share` of the particle's load.
    uint sharer;
    float share;
    float speed;  // of an inlet's particle
} WallLabel;

// A lost particle stays in the store until the host has it removed. Its x is GRID_NOWHERE, so that no search finds it,
// and its y holds one of these fates, which say how it was lost.
#define SPILLED 0
#define LEAKED 1
#define DRAINED 2
// Their counts are followed by that of the particles that inlets have made.
#define ENTERED 3
static inline float3 place_of_the_lost(uint fate) { return (float3)(GRID_NOWHERE, (float)fate, 0.0f); }
static inline bool is_lost(float3 position) { return position.x == GRID_NOWHERE; }
static inline uint fate_at(float3 position) { return (uint)position.y; }

// Tait's equation with exponent 7, expanded so that a small strain loses nothing.
static inline float tait_pressure(float s, float c) {
    return c * c * s * (1.0f + s * (3.0f + s * (5.0f + s * (5.0f + s * (3.0f + s * (1.0f + s * (1.0f / 7)))))));
}

// The energy that compression has stored in each unit of mass: the integral of p / rho^2.
static inline float tait_energy(float s, float c) {
    return c * c * s * s / (1.0f + s) * (0.5f + s * (5.0f / 6 + s * (5.0f / 6 + s * (0.5f + s * (1.0f / 6 + s * (1.0f / 42))))));
}

// rho0 / rho at a pressure.
static inline float tait_volume(float pressure, float c) { return powr(1.0f + 7.0f * pressure / (c * c), -1.0f / 7); }

// The strain at a pressure. The series keeps a small one exact.
static inline float tait_strain(float pressure, float c) {
    const float x = pressure / (c * c);
    return x * (1.0f - x * (3.0f - x * (13.0f - 65.0f * x)));
}
