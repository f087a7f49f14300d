// A group of TARGETS bodies that follow one another in the tree's order, whose field one warp finds.
// Each item has PER_ITEM of them in each lane. With ONLY_DUE, the bodies that are not due are passed over.
#include "lib/warp.cl"
#include "nbody/box.cl"
#include "nbody/due.cl"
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
    uint first, end;          // among the targets
    uint own_first, own_end;  // the bodies that have acted on it already, which the walk must leave out
    float3 middle;
    float3 shift;  // from the box to the image of it that is being walked
    float least_softness, most_softness;
    float radius, strictness;
    float inverse_tolerance;  // 1 over that error
} Group;

// Where a target is in the tree's order.
#define PLACE_OF(target) (ONLY_DUE ? places[target] : (target))

// Where the targets end in a stretch of `places` that starts with one.
static inline uint end_of_listed(global const uint *places, uint first, uint end) {
    while (first + 1 < end) {
        const uint middle = first + (end - first) / 2;
        if (places[middle] == NO_PLACE) end = middle;
        else first = middle;
    }
    return end;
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

ALWAYS_INLINE void measure_softness(Group *group, local const float4 *residuals) {
    group->least_softness = group->most_softness = SOFTNESS_IN(residuals, 0);
    for (uint k = 1; k < (OWN_SOFTENING ? TARGETS : 1); k++)
        group->least_softness = at_most(residuals[k].w, group->least_softness), group->most_softness = at_least(residuals[k].w, group->most_softness);
}

// The softness by which a node acts on the whole group at once.
#define GROUP_SOFTNESS(group) (SPLINE ? (group)->most_softness : 0.5f * ((group)->least_softness + (group)->most_softness))

// Moves on to the next of the 26 images round the box that the group may feel, if there is one. Bodies may be a
// little outside the box, since they are brought back only when they are sorted.
ALWAYS_INLINE bool find_next_image(Group *group, uint *image) {
    while (++*image < 27) {
        const uint3 digits = (uint3)(*image, *image / 3, *image / 9) % 3;
        group->shift = SIDE * (convert_float3((digits + 1) % 3) - 1.0f);
        const float3 gap = greater3(magnitude3(group->middle - group->shift) - SIDE / 2, (float3)(0.0f));
        const float reach = group->radius + 1.25f * CUTOFF;
        if (dot3(gap, gap) < reach * reach) break;
    }
    group->own_first = group->own_end = 0;
    return *image < 27;
}

// Moves a position, with its residual, to the image that is being walked.
ALWAYS_INLINE void shift_to_image(const Group *group, float4 *point, float4 *residual) {
    if (!PERIODIC) return;
    const float3 moved = point->xyz + group->shift;
    if (DOUBLE) *residual += (float4)(point->xyz - (moved - group->shift), 0.0f);
    *point = (float4)(moved, point->w);
}
