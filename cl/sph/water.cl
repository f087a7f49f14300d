// Weakly compressible SPH: what its kernels share.
//
// Everything is in the tank's own frame, about its middle. Density is held as the strain
// s = rho / rho0 - 1, which keeps its small changes exact, and pressure as p / rho0. A volume is
// relative to that of a fluid particle at rest.
#include "lib/grid.cl"
#include "lib/population.cl"

typedef struct {
    float3 gravity;
    float3 tank_low, tank_high;  // the inner faces
    float3 bounded;              // 0 along periodic axes, which bear no weight, and 1 along the others
    float sound_speed;
    float loss_margin;   // how far beyond a face a particle is lost
    float spill_height;  // above this, leaving the tank is a spill and not a leak
    float h;
    float reach2, inverse_reach;        // the kernel reaches 2 h
    float peak;                         // a particle's volume times W at r = 0
    float diffusion;                    // 2 delta h c
    float artificial_viscosity;         // alpha h c
    float laminar_viscosity;            // 2 nu
    float damping_start, damping_gain;  // waves are damped at the rate gain (x - start)^2
} Water;

// A sub-interval is a whole number of ticks, and the longest is 2^24 of them, so time adds up
// exactly without double precision.
#define LONGEST 0x1p24f
typedef struct {
    ulong ticks;
    ulong updates;
    float3 shaking;                                                 // what the tank's acceleration adds to gravity
    float paddle_displacement, paddle_speed, paddle_acceleration;  // along x
    float dt;
} Timer;

// The part of gravity and of the tank's acceleration that the walls bear.
static inline float3 weight_now(const Water *water, global const Timer *timer) {
    return (water->gravity + timer->shaking) * water->bounded;
}

// Each array holds a vector and a number in one float4, so that both are one load. It is named for
// the two, and these read the number.
static inline uint id_in(float4 position_id) { return as_uint(position_id.w); }
static inline float strain_in(float4 velocity_strain) { return velocity_strain.w; }
static inline float pressure_in(float4 position_pressure) { return position_pressure.w; }
static inline float volume_in(float4 vector_volume) { return vector_volume.w; }

static inline float4 with_id(float3 position, uint id) { return (float4)(position, as_float(id)); }

// What a wall particle belongs to. Obstacles are numbered on from here.
#define PADDLE_TAG 1

// Until the host has it removed, a lost particle waits where the grid ignores it, with its fate for a y.
#define SPILLED 0
#define LEAKED 1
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
