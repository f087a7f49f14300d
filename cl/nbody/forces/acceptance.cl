// Judging how a node may act on a group of targets, by the error that each way would make.
#include "nbody/forces/targets.cl"

// The verdicts. Each but the last is also the place of its count in one word.
#define OPEN 0
#define EXPAND 7
#define QUADRUPOLE 14
#define BODIES 21
#define IGNORE 32

// A node is never accepted from within this many of its radii.
#define NEAR 1.05f
// These weigh the errors against one another. They give the least work for a median error on a Plummer
// sphere, with a 99th percentile within about five times that.
// How much the terms that the series leaves out count, beside those that a quadrupole leaves out.
#define SERIES 11.0f
// Those terms grow with the group's size, and by this much with the node's.
#define CROSS 0.3f
// Where the angle alone decides, they may be about this many times less than its fourth power.
#define CAP 60.0f
// A node costs far less in the expansion than at each body, so there it must be this much farther, squared.
#define FARTHER 2.6f
// A node whose series is up to this many times too wrong is opened, since its halves may go into the
// expansion, where they cost less than it would at each body.
#define SPLIT 5.0f

// A node with more bodies than this, and a radius that is this many times less than the group's, is dense.
#define DENSE_BODIES 32
#define DENSE_RADII 6.0f

// What is judged of the node in each lane.
typedef struct {
    Lanes3 centre;
    Lanes mass, radius, error_bound;
    LaneMask first, end, is_leaf;
} Nodes;

// Whether every part of the group is far enough from a node for its quadrupole. Beyond `far` of its
// squared radii, it is accepted whatever its error.
ALWAYS_INLINE LaneMask is_far_from_each_part(const Nodes *node, local const Parts *parts, float soft2, float far) {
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
    const Lanes radius2 = node->radius * node->radius;
    return (nearest2 > NEAR * NEAR * radius2) & ((nearest2 > far * radius2) | (margin >= 0.0f));
}

// The same, judged from each body. Where the tree's order leaps, a box round a few scattered bodies can
// hold a whole galaxy's core, and one group would take longer to open it than all the others take.
ALWAYS_INLINE LaneMask is_far_from_each_body(const Nodes *node, const Group *group, global const float4 *sorted, float soft2, float far) {
    Lanes nearest2 = INFINITY;
    for (uint i = group->first; i < group->end; i++) {
        const Lanes3 d = lanes_towards(node->centre, sorted[i].xyz);
        nearest2 = lanes_least(lanes_dot(d, d) + soft2, nearest2);
    }
    const Lanes radius2 = node->radius * node->radius;
    return (nearest2 > NEAR * NEAR * radius2) & ((nearest2 > far * radius2) | (nearest2 >= node->error_bound * group->strictness));
}

ALWAYS_INLINE LaneMask judge(const Nodes *node, const Group *group, local const Parts *parts, global const float4 *sorted, float soft2,
                             float far) {
    const Lanes3 d = lanes_towards(node->centre, group->middle);
    const Lanes r2 = lanes_dot(d, d) + soft2, inverse = lanes_rsqrt(r2), r = r2 * inverse;
    // The first terms that the series leaves out, over the error that is allowed.
    const Lanes own = group->radius * inverse, its = node->radius * inverse, typical = r - 0.5f * group->radius;
    Lanes omitted = own * own + CROSS * its * its;
#pragma unroll
    for (int n = 2; n < ORDER; n++) omitted *= own;
    const Lanes excess = omitted * lanes_least(SERIES * (node->mass * inverse * inverse) * group->inverse_tolerance, (Lanes)(CAP * far * far));
    const Lanes bound = node->is_leaf != 0 ? node->error_bound : FARTHER * node->error_bound;
    const Lanes needed2 = lanes_least(bound * group->strictness, far * node->radius * node->radius);
    const LaneMask is_apart = r > NEAR * (node->radius + group->radius);

    const LaneMask closer_look = node->is_leaf != 0 ? (LaneMask)(BODIES) : (LaneMask)(OPEN);
    LaneMask verdict = (node->end - node->first > 2) & is_far_from_each_part(node, parts, soft2, far) ? (LaneMask)(QUADRUPOLE) : closer_look;
    const LaneMask is_dense = (node->end - node->first > DENSE_BODIES) & (DENSE_RADII * node->radius < group->radius);
    if (lanes_any(is_dense & (verdict == OPEN) & (is_apart == 0)))
        verdict = is_dense & is_far_from_each_body(node, group, sorted, soft2, far) ? (LaneMask)(QUADRUPOLE) : verdict;
    verdict = is_apart & (excess <= SPLIT) & (node->is_leaf == 0) ? (LaneMask)(OPEN) : verdict;
    verdict = is_apart & (excess <= 1.0f) & (typical * typical >= needed2) ? (LaneMask)(EXPAND) : verdict;
    // Softening would let a node be accepted from inside, where a body would feel its own potential.
    const int first = group->first, end = group->end;
    verdict = (node->first < end) & (node->end > first) ? closer_look : verdict;
    return (node->mass == 0.0f) | ((node->first >= first) & (node->end <= end)) ? (LaneMask)(IGNORE) : verdict;
}
