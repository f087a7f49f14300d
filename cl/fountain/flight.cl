// How one particle flies: through gravity and moving air, and off obstacles.
#include "lib/noise.cl"
#include "lib/obstacles.cl"

typedef struct {
    float4 gravity;  // w: drag, per second
    float4 wind;     // w: the turbulence's speed
    float2 phase;    // of the turbulence
    float inverse_eddy;
    uint seed;
} Environment;

typedef struct {
    float4 position;  // w: the core's radius there
    float4 axis;      // w: what the radius gains for each unit along the axis
    float swirl, inflow, updraft;
} Vortex;

// The world, its vortices and its obstacles as a kernel's arguments, and the same passed on.
#define ENVIRONMENT_ARGUMENTS \
    const Environment environment, global const Vortex *vortices, global const Collider *colliders, global const MeshNode *nodes
#define ENVIRONMENT environment, vortices, colliders, nodes

// The swirl is Scully's: it rises linearly in the core, peaks at its edge, and falls as 1 / r.
static inline float3 air_at(ENVIRONMENT_ARGUMENTS, float3 p) {
    float3 air = environment.wind.xyz;
    for (int k = 0; k < VORTICES; k++) {
        const float3 axis = vortices[k].axis.xyz, d = p - vortices[k].position.xyz;
        const float height = dot3(d, axis);
        const float3 out = (d - height * axis) / (vortices[k].position.w + vortices[k].axis.w * at_least(height, 0.0f));
        const float3 up = axis + out * (height > 0.0f ? vortices[k].axis.w : 0.0f);
        air += (2.0f * (vortices[k].swirl * cross(axis, out) - vortices[k].inflow * out) + vortices[k].updraft * up) /
               (1.0f + dot3(out, out));
    }
    if (TURBULENT) air += environment.wind.w * curl_noise(p * environment.inverse_eddy, environment.phase, environment.seed);
    return air;
}

// The exact solution of v' = g - k v over a time t is v = v0 decay + g first and
// x = x0 + v0 first + g second. This gives (decay, first, second).
static inline float3 flight(float k, float t) {
    const float x = k * t;
    if (x > 0.25f) {
        const float decay = exp(-x), first = (1.0f - decay) / k;
        return (float3)(decay, first, (t - first) / k);
    }
    // The closed form cancels badly here, so use the series of (exp(-x) - 1 + x) / x^2.
    const float s = 0.5f - x * (1.0f / 6 - x * (1.0f / 24 - x * (1.0f / 120 - x * (1.0f / 720 - x * (1.0f / 5040)))));
    return (float3)(1.0f - x * (1.0f - x * s), t * (1.0f - x * s), t * t * s);
}

// Flies for a time t, whose `flight` is `step`. The air is taken where the particle is half way.
static inline void fly(ENVIRONMENT_ARGUMENTS, float3 *p, float3 *v, float t, float3 step) {
    const float3 before = *p, g = environment.gravity.xyz + environment.gravity.w * air_at(ENVIRONMENT, before + 0.5f * t * *v);
    *p += *v * step.y + g * step.z;
    *v = *v * step.x + g * step.y;
    const Obstacles obstacles = {colliders, nodes, OBSTACLES, MESH_NODES};
    obstacle_bounce(&obstacles, before, p, v);
}
