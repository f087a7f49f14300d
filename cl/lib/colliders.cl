// Planes, boxes, spheres and cylinders, as things to bounce off and steer round.

// In its own axes, a solid is what lies between `low` and `high` and also within `radius` of the
// origin, measured along the axes for which `round` is 1.
typedef struct {
    float3 origin;
    float3 axes[3];
    float3 low, high;
    float3 round;
    float radius;
    float restitution, friction;
    uint is_mesh;  // if so, it has no shape of its own; see lib/obstacles.cl
} Collider;

static inline float3 collider_axes(global const Collider *collider, float3 d) {
    return (float3)(dot3(d, collider->axes[0]), dot3(d, collider->axes[1]), dot3(d, collider->axes[2]));
}

// The outward direction at the nearest part of the surface, and how far outside it p is.
static inline float4 collider_surface(global const Collider *collider, float3 p) {
    const float3 at = collider_axes(collider, p - collider->origin), across = at * collider->round;
    const float3 below = collider->low - at, above = at - collider->high;
    const float3 past = below > above ? below : above, side = below > above ? (float3)(-1.0f) : (float3)(1.0f);
    const float off_axis = sqrt(dot3(across, across)), past_round = off_axis - collider->radius;
    const float3 radial = off_axis > 0.0f ? across / off_axis : (float3)(1.0f, 0.0f, 0.0f);

    float3 n = side * (past > 0.0f ? past : (float3)(0.0f)) + radial * at_least(past_round, 0.0f);
    float distance = sqrt(dot3(n, n));
    if (distance > 1e-15f) n /= distance;
    else {
        distance = at_least(at_least(past.x, past.y), at_least(past.z, past_round));
        n = distance == past_round ? radial
            : distance == past.z   ? (float3)(0.0f, 0.0f, side.z)
            : distance == past.y   ? (float3)(0.0f, side.y, 0.0f)
                                   : (float3)(side.x, 0.0f, 0.0f);
    }
    return (float4)(n.x * collider->axes[0] + n.y * collider->axes[1] + n.z * collider->axes[2], distance);
}

// Narrows the part of a path that is inside to where it is also between two faces.
static inline float2 collider_slab(float2 inside, float from, float step, float low, float high) {
    if (step == 0.0f) return from < low || from > high ? (float2)(2.0f, 0.0f) : inside;
    const float a = (low - from) / step, b = (high - from) / step;
    return (float2)(at_least(at_most(a, b), inside.x), at_most(at_least(a, b), inside.y));
}

// How far along the straight path from a to b it is first in the solid: 0 to 1, or 2 for never.
static inline float collider_entry(global const Collider *collider, float3 a, float3 b) {
    const float3 from = collider_axes(collider, a - collider->origin), step = collider_axes(collider, b - a);
    float2 inside = collider_slab((float2)(0.0f, 1.0f), from.z, step.z, collider->low.z, collider->high.z);
    if (inside.x > inside.y) return 2.0f;
    inside = collider_slab(inside, from.x, step.x, collider->low.x, collider->high.x);
    inside = collider_slab(inside, from.y, step.y, collider->low.y, collider->high.y);
    const float3 p = from * collider->round, d = step * collider->round;
    const float nearest = dot3(d, d) > 0.0f ? -dot3(p, d) / dot3(d, d) : 0.0f;
    const float room = collider->radius * collider->radius - dot3(p + nearest * d, p + nearest * d);
    if (room < 0.0f) return 2.0f;
    if (dot3(d, d) > 0.0f) {
        const float reach = sqrt(room / dot3(d, d));
        inside = (float2)(at_least(nearest - reach, inside.x), at_most(nearest + reach, inside.y));
    }
    return inside.x <= inside.y ? inside.x : 2.0f;
}

// Turns back a particle that is `depth` behind a face whose outward normal is n. Friction is Coulomb's:
// the impulse along the surface is at most the coefficient times the impulse across it.
static inline void collider_rebound(global const Collider *collider, float3 n, float depth, float3 *p, float3 *v) {
    const float3 sliding = *v - n * dot3(*v, n);
    const float rebound = 1.0f + collider->restitution;
    const float impulse = rebound * at_least(-dot3(*v, n), 0.0f), lost = collider->friction * impulse;
    const float speed = sqrt(dot3(sliding, sliding));
    *p += n * (rebound * depth);
    *v += n * impulse - sliding * (speed > lost ? lost / speed : 1.0f);
}

// Bounces a particle that has just moved from `before`, off the tangent plane where its path enters
// the solid. No solid is too thin to stop it.
static inline void collider_bounce(global const Collider *collider, float3 before, float3 *p, float3 *v) {
    const float entry = collider_entry(collider, before, *p);
    if (entry > 1.0f) return;
    const float3 at = before + entry * (*p - before);
    const float4 surface = collider_surface(collider, at);
    const float depth = -surface.w - dot3(*p - at, surface.xyz);
    if (depth > 0.0f) collider_rebound(collider, surface.xyz, depth, p, v);
}
