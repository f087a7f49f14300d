// A scene's obstacles: convex solids, and meshes whose triangles share one bounding volume hierarchy.
#include "lib/colliders.cl"

// The hierarchy is listed depth first. A node is a triangle, or a box from `a` to `b` round later nodes.
typedef struct {
    float3 a, b, c;
    uint end;       // the place after the last node in a box, or 0 for a triangle
    uint obstacle;  // that a triangle belongs to
} MeshNode;

typedef struct {
    global const Collider *colliders;
    global const MeshNode *nodes;
    uint count, node_count;
} Obstacles;

// Where a straight path first meets a surface.
typedef struct {
    float3 normal;  // a unit vector, on the side that the path comes from
    float along;    // from 0 to 1 along the path, or 2 if it meets nothing
    uint solid;     // a place in the scene's list
} Hit;

static inline bool meets_box(float3 from, float3 inverse_step, float3 low, float3 high, float limit) {
    const float3 a = (low - from) * inverse_step, b = (high - from) * inverse_step;
    const float3 enters = a < b ? a : b, leaves = a < b ? b : a;
    return at_least(at_least(enters.x, enters.y), at_least(enters.z, 0.0f)) <=
           1.00001f * at_most(at_most(leaves.x, leaves.y), at_most(leaves.z, limit));
}

// A triangle is met from either side, and is taken a little too large, so that rounding opens no gap
// at its edges. The test is Moller and Trumbore's (J. Graph. Tools 2, 1997).
static inline Hit mesh_hit(const Obstacles *obstacles, float3 from, float3 to) {
    const float3 step = to - from, inverse_step = 1.0f / (step * step > 1e-36f ? step : (float3)(1e-18f));
    Hit hit = {(float3)(0.0f), 2.0f, 0};
    for (uint k = 0; k < obstacles->node_count;) {
        global const MeshNode *node = obstacles->nodes + k++;
        if (node->end > 0) {
            if (!meets_box(from, inverse_step, node->a, node->b, at_most(hit.along, 1.0f))) k = node->end;
            continue;
        }
        const float3 ab = node->b - node->a, ac = node->c - node->a, d = from - node->a;
        const float3 facing = ab.yzx * ac.zxy - ab.zxy * ac.yzx, swept = d.yzx * step.zxy - d.zxy * step.yzx;
        const float scale = -1.0f / dot3(step, facing);
        const float along = dot3(d, facing) * scale, u = dot3(ac, swept) * scale, v = -dot3(ab, swept) * scale;
        if (along >= 0.0f && along <= 1.0f && along < hit.along && u > -1e-4f && v > -1e-4f && u + v < 1.0001f)
            hit.along = along, hit.normal = scale > 0.0f ? facing : -facing, hit.solid = node->obstacle;
    }
    if (hit.along <= 1.0f) hit.normal = normalize(hit.normal);
    return hit;
}

// A path that starts inside a convex solid meets it at once.
static inline Hit obstacle_hit(const Obstacles *obstacles, float3 from, float3 to) {
    Hit hit = mesh_hit(obstacles, from, to);
    for (uint k = 0; k < obstacles->count; k++) {
        global const Collider *collider = obstacles->colliders + k;
        const float along = collider->is_mesh ? 2.0f : collider_entry(collider, from, to);
        if (along < hit.along) hit.along = along, hit.solid = k, hit.normal = collider_surface(collider, from + along * (to - from)).xyz;
    }
    return hit;
}

// In a corner, a particle that has bounced this often in one move stays where it last touched.
#define MOST_BOUNCES 4

// Bounces a particle that has just moved from `before`. A mesh has no inside to push it out of, so it
// must never be crossed: each part of the path is tested, and starts a few roundings clear of the face.
static inline void obstacle_bounce(const Obstacles *obstacles, float3 before, float3 *p, float3 *v) {
    for (uint k = 0; k < obstacles->count; k++)
        if (obstacles->node_count == 0 || !obstacles->colliders[k].is_mesh) collider_bounce(obstacles->colliders + k, before, p, v);
    if (obstacles->node_count == 0) return;
    global const MeshNode *root = obstacles->nodes;
    const float clearance = 0x1p-20f * sqrt(at_least(dot3(root->a, root->a), dot3(root->b, root->b)));
    for (int bounces = 0; bounces < MOST_BOUNCES; bounces++) {
        // Looking a little past its end keeps a particle from stopping on a face, where its side is unknown.
        const float3 step = *p - before, reach = step * (1.0f + clearance * quick_rsqrt(dot3(step, step) + 1e-30f));
        const Hit hit = mesh_hit(obstacles, before, before + reach);
        if (hit.along > 1.0f) return;
        const float3 at = before + hit.along * reach;
        collider_rebound(obstacles->colliders + hit.solid, hit.normal, at_least(dot3(at - *p, hit.normal), 0.0f), p, v);
        // It backs off along its own path, which is known to be clear.
        const float3 way_back = before - at;
        before = at + way_back * at_most(clearance / at_least(dot3(way_back, hit.normal), 1e-30f), 1.0f);
        *p += hit.normal * at_least(clearance - dot3(*p - at, hit.normal), 0.0f);
    }
    *p = before;
}
