// Weakly compressible SPH: what its kernels share.
//
// Everything is in the tank's own frame, about its middle. Density is held as the strain
// s = rho / rho0 - 1, which keeps its small changes exact, and pressure as p / rho0.
#include "lib/grid.cl"

typedef struct {
    float4 gravity;    // w: the speed of sound
    float4 tank_low;   // the inner faces; w: how far beyond them a particle is lost
    float4 tank_high;  // w: the height above which leaving is a spill and not a leak
    float4 bounded;    // 0 along periodic axes, which bear no weight, and 1 along the others
    float reach2, inverse_reach;  // the kernel reaches 2 h
    float peak;                   // a particle's volume times W at r = 0
    float diffusion;              // 2 delta h c
    float artificial;             // alpha h c
    float laminar;                // 2 nu
    float h;
    uint count;
    float beach_start, beach_gain;  // waves are damped at the rate gain (x - start)^2
    float unused[2];
} Water;

// A sub-interval is a whole number of ticks, and the longest is 2^24 of them, so time adds up
// exactly without double precision.
#define LONGEST 0x1p24f
typedef struct {
    ulong ticks;
    ulong updates;
    float4 paddle;   // its displacement, velocity and acceleration along x; w: the sub-interval
    float4 shaking;  // what the tank's acceleration adds to gravity
} Timer;

static inline float dt_of(global const Timer *timer) { return timer->paddle.w; }

// What a wall particle belongs to. Obstacles are numbered on from here.
#define PADDLE_TAG 1

// A lost particle is parked where the grid ignores it, with one of these for its y.
#define SPILLED 1.0f
#define LEAKED 2.0f
static inline bool is_lost(float4 position) { return position.x == GRID_NOWHERE; }

// Tait's equation with exponent 7, expanded so that a small strain loses nothing.
static inline float pressure_of(float s, float c) {
    return c * c * s * (1.0f + s * (3.0f + s * (5.0f + s * (5.0f + s * (3.0f + s * (1.0f + s * (1.0f / 7)))))));
}

// rho0 / rho at a pressure.
static inline float swelling_at(float pressure, float c) {
    return powr(1.0f + 7.0f * pressure / (c * c), -1.0f / 7);
}
