// Weakly compressible SPH: what its kernels share.
//
// Positions are relative to the middle of the tank. Density is held as the strain
// s = rho / rho0 - 1, which keeps its small changes exact, and pressure as p / rho0.

typedef struct {
    float4 gravity;    // w: the speed of sound
    float4 tank_low;   // the inner faces; w: how far beyond them a particle is lost
    float4 tank_high;  // w: the height above which leaving is a spill and not a leak
    float reach2, inverse_reach;  // the kernel reaches 2 h
    float gradient;               // a particle's volume times |W'| / r at r = 0
    float diffusion;              // 2 delta h c
    float artificial;             // alpha h c
    float laminar;                // 2 nu
    float h;
    uint count;
} Water;

// A sub-interval is a whole number of ticks, and the longest is 2^24 of them, so time adds up
// exactly without double precision.
#define LONGEST 0x1p24f
typedef struct {
    ulong ticks;
    ulong updates;
    float dt, unused;
} Timer;

// A lost particle has an endless x, and one of these for its y.
#define SPILLED 1.0f
#define LEAKED 2.0f
static inline bool is_lost(float4 position) { return position.x == INFINITY; }

// Tait's equation with exponent 7, expanded so that a small strain loses nothing.
static inline float pressure_of(float s, float c) {
    return c * c * s * (1.0f + s * (3.0f + s * (5.0f + s * (5.0f + s * (3.0f + s * (1.0f + s * (1.0f / 7)))))));
}

// rho0 / rho at a pressure.
static inline float swelling_at(float pressure, float c) {
    return powr(1.0f + 7.0f * pressure / (c * c), -1.0f / 7);
}

// Wendland's C2 kernel is t^4 (5 - 4 t), and its gradient towards a neighbour at d is t^3 d, each
// times a constant, where t is this.
static inline float nearness(float r2, const Water *water) {
    return 1.0f - r2 * quick_rsqrt(r2 + 1e-12f * water->reach2) * water->inverse_reach;
}
static inline float wendland(float t) { return t * t * t * t * (5.0f - 4.0f * t); }
