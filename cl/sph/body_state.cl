// The bodies: the tank, the paddle, each obstacle and each inlet, indexed by their tags. Masses are in units of a fluid
// particle's.

// The values of `kind`.
#define FIXED 0
#define PRESCRIBED 1
#define ABSORBING 2  // a paddle that yields to the waves that come back
#define FREE 3
#define INLET 4

// A body turns about its reference point: its centre of mass, or its hinge or pivot.
typedef struct {
    float3 rest;         // where that point starts
    float3 centre;       // the centre of mass from there, at the start
    float3 inertia[3];   // about the reference point, at the start
    float3 freedom;      // 1 along the axes that it may move along
    float3 axes[3];      // the projection on the axes that it may turn about
    float mass, stiffness, damping;  // the last two are a hinge's, or an absorbing paddle's
    float travel, forgetting;        // how far such a paddle may yield, and the rate at which its mean load follows the load
    uint kind, first_line, lines;
} BodyPlan;

// An inlet's `velocity` and `acceleration` are for each unit of its particles' speeds.
typedef struct {
    float3 position;     // of the reference point
    float4 orientation;  // the quaternion of its turn since the start
    float3 velocity, spin, acceleration, spin_rate;
    float4 yielding;  // an absorbing paddle's offset from its track, that offset's two derivatives, and its mean load
} Body;

static inline float3 rotated(float4 q, float3 v) { return v + 2.0f * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
static inline float3 unrotated(float4 q, float3 v) { return rotated((float4)(-q.xyz, q.w), v); }

// `q`, and then a turn about the vector `turn` by its length.
static inline float4 turned(float4 q, float3 turn) {
    const float angle = sqrt(dot3(turn, turn)), w = cos(0.5f * angle);
    const float3 u = turn * (angle > 1e-4f ? sin(0.5f * angle) / angle : 0.5f);
    return normalize((float4)(w * q.xyz + q.w * u + cross(u, q.xyz), w * q.w - dot3(u, q.xyz)));
}
