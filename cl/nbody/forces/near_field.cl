// The field of a body or a node at each target. The softened potential is mass / sqrt(r^2 + soft2), and
// G is applied later.
#include "nbody/real.cl"
#include "nbody/forces/newton.cl"

// The potential's gradient, and the potential.
typedef struct {
    Lanes x, y, z, potential;
} Field;

// Positions, with their residuals as the tree has them.
typedef struct {
    Lanes3 rounded, residual;
} Places;

ALWAYS_INLINE Lanes3 offset_to(Places from, float3 rounded, float3 residual) {
    Lanes3 d = lanes_towards(from.rounded, rounded);
    if (DOUBLE) lanes_accumulate(&d, 1.0f, lanes_towards(from.residual, residual));
    return d;
}

ALWAYS_INLINE Lanes softened_square(Lanes3 d, float soft2) { return d.x * d.x + (d.y * d.y + (d.z * d.z + soft2)); }

// Adds the field of a point mass at the offset d. `is_self` marks the lanes in which it is the target itself.
ALWAYS_INLINE void add_body(Field *field, Lanes3 d, float mass, float soft2, LaneMask is_self) {
    const Lanes inverse = lanes_rsqrt(softened_square(d, soft2)), potential = is_self ? (Lanes)(0.0f) : mass * inverse;
    const Lanes strength = potential * (inverse * inverse);
    field->x += strength * d.x, field->y += strength * d.y, field->z += strength * d.z, field->potential += potential;
}

// Adds the field of a node, whose `diagonal` and `mixed` moments are as in a TreeNode.
ALWAYS_INLINE void add_quadrupole(Field *field, Lanes3 d, float mass, float4 diagonal, float4 mixed, float soft2) {
    const Lanes inverse = lanes_rsqrt(softened_square(d, soft2)), inverse2 = inverse * inverse;
    const Lanes ex = d.x * inverse2, ey = d.y * inverse2, ez = d.z * inverse2;
    const Lanes wx = diagonal.x * ex + mixed.x * ey + mixed.y * ez;
    const Lanes wy = mixed.x * ex + diagonal.y * ey + mixed.z * ez;
    const Lanes wz = mixed.y * ex + mixed.z * ey + diagonal.z * ez;
    const Lanes along = wx * ex + wy * ey + wz * ez, spread = diagonal.w * inverse2;
    const Lanes potential = mass * inverse, strength = potential * inverse2, stretch = 2.5f * along + (1.0f - spread);
    field->x += strength * (stretch * d.x - wx), field->y += strength * (stretch * d.y - wy), field->z += strength * (stretch * d.z - wz);
    field->potential += potential * (0.5f * along + (1.0f - (1.0f / 3) * spread));
}
