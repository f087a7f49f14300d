// Judging how a node may act on a group of targets, by the error that each way would make.
#include "nbody/forces/newton.cl"
#include "nbody/forces/targets.cl"
#include "nbody/forces/tolerance.cl"

// The verdicts on a node: look at its children, add it to the group's expansion, apply its quadrupole to each target,
// sum its bodies one by one, or pass over it. Each but the last is also the first bit of its count in a packed word.
#define OPEN 0
#define EXPAND 7
#define QUADRUPOLE 14
#define BODIES 21
#define IGNORE 32

// These weigh the errors against one another. They give the least work for a median error on a Plummer
// sphere, with a 99th percentile within about five times that.
// How much the terms that the series leaves out count, beside those that a quadrupole leaves out.
#define SERIES 11.0f
// Those terms grow with the group's size, and by this much with the node's.
#define CROSS 0.3f
// Where the angle alone decides, they may be about this many times less than its fourth power.
#define CAP 60.0f
// A node whose series is up to this many times too wrong is opened, since its halves may go into the
// expansion, where they cost less than it would at each body.
#define SPLIT 5.0f

// A node with more bodies than this, and a radius that is this many times less than the group's, is dense.
#define DENSE_BODIES 32
#define DENSE_RADII 6.0f

// The range of a group's Plummer softnesses, over r^2, may be this many times the fourth power of the widest angle.
#define UNEVEN 0.02f

// What is judged of the node in each lane.
typedef struct {
    Lanes3 centre;
    Lanes mass, radius, error_bound, softness;
    LaneMask first, end, is_leaf;
} Nodes;

// How far from a node some targets are: the nearest one's squared distance, and whether all allow its error.
typedef struct {
    Lanes nearest2;
    LaneMask allow;
} Distance;

// Whether that is far enough for the node's quadrupole. Beyond `far` of its squared radii, it is accepted whatever
// its error. They must also be more than `reach` from its bodies.
ALWAYS_INLINE LaneMask is_far(const Nodes *node, Distance distance, Lanes reach, float far) {
    const Lanes radius2 = node->radius * node->radius, least = NEAR * node->radius + reach;
    return (distance.nearest2 > (SPLINE && OWN_SOFTENING ? least * least : NEAR * NEAR * radius2)) & ((distance.nearest2 > far * radius2) | distance.allow);
}

ALWAYS_INLINE LaneMask is_past_the_cutoff(const Nodes *node, Distance distance) {
    return distance.nearest2 > (CUTOFF + node->radius) * (CUTOFF + node->radius);
}

ALWAYS_INLINE Distance distance_to_parts(const Nodes *node, local const Parts *parts, Lanes soft2) {
    Lanes nearest2 = INFINITY, margin = INFINITY;
#pragma unroll
    for (uint part = 0; part < PARTS; part++) {
        const float4 middle = parts->middle_strictness[part], half_size = parts->half_size[part];
        const Lanes3 d = lanes_towards(node->centre, middle.xyz);
        const Lanes x = lanes_abs(d.x) - half_size.x, y = lanes_abs(d.y) - half_size.y, z = lanes_abs(d.z) - half_size.z;
        const Lanes3 gap = {lanes_above_zero(x), lanes_above_zero(y), lanes_above_zero(z)};
        const Lanes r2 = gap.x * gap.x + (gap.y * gap.y + (gap.z * gap.z + soft2));
        nearest2 = lanes_least(r2, nearest2), margin = lanes_least(r2 - node->error_bound * middle.w, margin);
    }
    const Distance distance = {nearest2, margin >= 0.0f};
    return distance;
}

// The same, judged from each body. Where the tree's order leaps, a box round a few scattered bodies can
// hold a whole galaxy's core, and one group would take longer to open it than all the others take.
ALWAYS_INLINE Distance distance_to_bodies(const Nodes *node, const Group *group, global const float4 *sorted, global const uint *places, Lanes soft2) {
    Lanes nearest2 = INFINITY;
    for (uint target = group->first; target < group->end; target++) {
        const Lanes3 d = lanes_towards(node->centre, sorted[PLACE_OF(target)].xyz);
        nearest2 = lanes_least(lanes_dot(d, d) + soft2, nearest2);
    }
    const Distance distance = {nearest2, nearest2 >= node->error_bound * group->strictness};
    return distance;
}

ALWAYS_INLINE LaneMask judge(const Nodes *node, const Group *group, local const Parts *parts, global const float4 *sorted,
                             global const uint *places, float shared_soft2, float far) {
    const Lanes softness = lanes_abs(node->softness);
    const Lanes pair_soft2 = PAIR_SOFT2(Lanes, shared_soft2, softness, SPLINE ? group->most_softness : group->least_softness);
    // Within the spline's reach, a node acts as a whole only on targets that have one softening with all its bodies.
    const Lanes soft2 = ADDED_TO_R2(pair_soft2), widest = SPLINE && OWN_SOFTENING ? pair_soft2 * lanes_rsqrt(pair_soft2) : (Lanes)(0.0f);
    const Lanes reach = (node->softness > 0.0f) | (softness <= group->least_softness) ? (Lanes)(0.0f) : widest;
    const Lanes group_reach = (softness > group->least_softness ? softness : (Lanes)(group->least_softness)) >= group->most_softness ? reach : widest;
    const Lanes3 d = lanes_towards(node->centre, group->middle);
    const Lanes r2 = lanes_dot(d, d) + soft2, inverse = lanes_rsqrt(r2), r = r2 * inverse;
    // The first terms that the series leaves out, over the error that is allowed.
    const Lanes own = group->radius * inverse, its = node->radius * inverse, typical = r - 0.5f * group->radius;
    Lanes omitted = own * own + CROSS * its * its;
#pragma unroll
    for (int n = 2; n < ORDER; n++) omitted *= own;
    Lanes excess = omitted * lanes_least(SERIES * (node->mass * inverse * inverse) * group->inverse_tolerance, (Lanes)(CAP * far * far));
    if (OWN_SOFTENING && !SPLINE) excess = (group->most_softness - group->least_softness) * (far * far) > UNEVEN * r2 ? (Lanes)(INFINITY) : excess;
    const Lanes bound = node->is_leaf != 0 ? node->error_bound : FARTHER * node->error_bound;
    const Lanes needed2 = lanes_least(bound * group->strictness, far * node->radius * node->radius);
    const LaneMask is_apart = (SPLINE && OWN_SOFTENING ? r - group_reach : r) > NEAR * (node->radius + group->radius);

    const LaneMask closer_look = node->is_leaf != 0 ? (LaneMask)(BODIES) : (LaneMask)(OPEN);
    const Distance to_parts = distance_to_parts(node, parts, soft2);
    LaneMask verdict = (node->end - node->first > 2) & is_far(node, to_parts, reach, far) ? (LaneMask)(QUADRUPOLE) : closer_look;
    LaneMask is_unfelt = PERIODIC ? is_past_the_cutoff(node, to_parts) : (LaneMask)(0);
    const LaneMask is_dense = (node->end - node->first > DENSE_BODIES) & (DENSE_RADII * node->radius < group->radius);
    if (lanes_any(is_dense & (verdict == OPEN) & (is_apart == 0) & (is_unfelt == 0))) {
        const Distance to_bodies = distance_to_bodies(node, group, sorted, places, soft2);
        verdict = is_dense & is_far(node, to_bodies, reach, far) ? (LaneMask)(QUADRUPOLE) : verdict;
        if (PERIODIC) is_unfelt |= is_past_the_cutoff(node, to_bodies);
    }
    verdict = is_apart & (excess <= SPLIT) & (node->is_leaf == 0) ? (LaneMask)(OPEN) : verdict;
    verdict = is_apart & (excess <= 1.0f) & (typical * typical >= needed2) ? (LaneMask)(EXPAND) : verdict;
    // Softening would let a node be accepted from inside, where a body would feel its own potential.
    const int first = group->own_first, end = group->own_end;
    verdict = (node->first < end) & (node->end > first) ? closer_look : verdict;
    return is_unfelt | (node->mass == 0.0f) | ((node->first >= first) & (node->end <= end)) ? (LaneMask)(IGNORE) : verdict;
}
