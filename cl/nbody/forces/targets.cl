// A group of TARGETS bodies that follow one another in the tree's order, whose field one warp finds.
// Each item has PER_ITEM of them in each lane.
#include "lib/warp.cl"
#include "nbody/tree.cl"

#define BATCH (WARP * LANES)
#define TARGETS (BATCH * PER_ITEM)
#define FOR_MY_PLACES(k, count) for (uint k = warp_item(); k < (count); k += WARP)

// Consecutive parts of the group bound its bodies more closely than one sphere does.
#define PARTS 8

// Strictness is the error that the most demanding body allows of one node, to the power -2/5.
typedef struct {
    float4 middle_strictness[PARTS];
    float4 half_size[PARTS];  // of its box
} Parts;

typedef struct {
    uint first, end;  // its bodies
    float3 middle;
    float radius, strictness;
    float inverse_tolerance;  // 1 over that error
} Group;

// `tolerance` is the part of its last acceleration that a body lets one node get wrong.
static inline float allowed_error(float3 acceleration, float tolerance) {
    // Scaled, since an escaper's acceleration squared would underflow.
    const float3 a = magnitude3(acceleration);
    const float most = at_least(at_least(a.x, a.y), at_least(a.z, 1e-36f));
    return at_least(tolerance * most * sqrt(dot3(a / most, a / most)), 1e-37f);
}

// Measures the group. `targets` are its positions, each with the error that the body allows.
ALWAYS_INLINE void measure_group(Group *group, local Parts *parts, local const float4 *targets, bool is_strict) {
    warp_barrier();
    FOR_MY_PLACES(part, PARTS) {
        float3 low = INFINITY, high = -INFINITY;
        float allowed = INFINITY;
        for (uint k = part * (TARGETS / PARTS); k < (part + 1) * (TARGETS / PARTS); k++)
            low = lesser3(targets[k].xyz, low), high = greater3(targets[k].xyz, high), allowed = at_most(targets[k].w, allowed);
        parts->middle_strictness[part] = (float4)(0.5f * (low + high), is_strict ? native_powr(allowed, -0.4f) : 0.0f);
        parts->half_size[part] = (float4)(0.5f * (high - low), 0.0f);
    }
    warp_barrier();
    float3 low = INFINITY, high = -INFINITY;
    group->strictness = group->radius = 0.0f;
    for (uint part = 0; part < PARTS; part++) {
        const float4 middle = parts->middle_strictness[part];
        low = lesser3(middle.xyz - parts->half_size[part].xyz, low), high = greater3(middle.xyz + parts->half_size[part].xyz, high);
        group->strictness = at_least(middle.w, group->strictness);
    }
    group->middle = 0.5f * (low + high);
    group->inverse_tolerance = group->strictness * group->strictness * sqrt(group->strictness);
    warp_barrier();
    FOR_MY_PLACES(part, PARTS) {
        float radius2 = 0.0f;
        for (uint k = part * (TARGETS / PARTS); k < (part + 1) * (TARGETS / PARTS); k++)
            radius2 = at_least(dot3(targets[k].xyz - group->middle, targets[k].xyz - group->middle), radius2);
        parts->half_size[part].w = radius2;
    }
    warp_barrier();
    for (uint part = 0; part < PARTS; part++) group->radius = at_least(parts->half_size[part].w, group->radius);
    group->radius = sqrt(group->radius) + rounding_at(group->middle) + 1e-18f;
}
