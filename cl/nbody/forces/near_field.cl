// The field of a body or a node at each target, by the law in newton.cl.
#include "nbody/real.cl"
#include "nbody/forces/newton.cl"

// The potential's gradient, and the potential.
typedef struct {
    Lanes x, y, z, potential;
} Field;

// Positions, with their residuals as the tree has them.
typedef struct {
    Lanes3 rounded, residual;
    Lanes softness;
} Places;

ALWAYS_INLINE Lanes3 offset_to(Places from, float3 rounded, float3 residual) {
    Lanes3 d = lanes_towards(from.rounded, rounded);
    if (DOUBLE) lanes_accumulate(&d, 1.0f, lanes_towards(from.residual, residual));
    return d;
}

ALWAYS_INLINE Lanes softened_square(Lanes3 d, Lanes soft2) { return d.x * d.x + (d.y * d.y + (d.z * d.z + ADDED_TO_R2(soft2))); }

// Adds the field of a point mass at the offset d. `is_self` marks the lanes in which it is the target itself.
ALWAYS_INLINE void add_body(Field *field, Lanes3 d, float mass, Lanes soft2, LaneMask is_self) {
    const Lanes r2 = softened_square(d, soft2);
    LAW(Lanes, lanes_rsqrt, lanes_any, mass, r2, soft2);
    field->x += strength * d.x, field->y += strength * d.y, field->z += strength * d.z;
    field->potential += is_self ? (Lanes)(0.0f) : potential;
}

// The spline's potential over Newton's, or the same for their derivatives of order m in r^2. The first is a polynomial
// in u on either side of 1/2, and each derivative multiplies its terms by constants.
ALWAYS_INLINE Lanes spline_part(int m, Lanes u) {
    const float inner[7] = {0, 42, 0, -80, 0, 144, -96}, outer[7] = {-1, 48, 0, -160, 240, -144, 32};
    Lanes inside = 0.0f, outside = 0.0f;
#pragma unroll
    for (int power = 6; power >= 0; power--) {
        float factor = 1.0f / 15;
#pragma unroll
        for (int k = 0; k < 6; k++) factor *= k < m ? 1.0f - power / (2.0f * k + 1.0f) : 1.0f;
        inside = inside * u + factor * inner[power], outside = outside * u + factor * outer[power];
    }
    return u < 0.5f ? inside : u < 1.0f ? outside : (Lanes)(1.0f);
}

// Finds what the spline and the mesh leave of 1 / r, and of its derivatives in r^2 up to the order `last`.
ALWAYS_INLINE void find_parts(Lanes *part, int last, Lanes r2, Lanes inverse, Lanes soft2) {
#define FOR_EACH_ORDER _Pragma("unroll") for (int m = 0; m <= 6; m++) if (m <= last)
    FOR_EACH_ORDER part[m] = 1.0f;
    if (SPLINE && lanes_any(r2 < soft2)) {
        const Lanes u = r2 * inverse * lanes_rsqrt(soft2);
        FOR_EACH_ORDER part[m] = spline_part(m, u);
    }
    if (!PERIODIC) return;
    const Lanes x2 = r2 * (INVERSE_CUTOFF * INVERSE_CUTOFF), within = 1.0f - x2;
    Lanes odd_power = r2 * inverse * INVERSE_CUTOFF;
    FOR_EACH_ORDER {
        LONG_RANGE(Lanes, cloud, m, within);
        part[m] = within > 0.0f ? part[m] - odd_power * cloud : (Lanes)(0.0f);
        odd_power *= x2;
    }
}

// Adds the field of a node, whose `diagonal` and `mixed` moments are as in a TreeNode.
ALWAYS_INLINE void add_quadrupole(Field *field, Lanes3 d, float mass, float4 diagonal, float4 mixed, Lanes soft2) {
    const Lanes r2 = softened_square(d, soft2), inverse = lanes_rsqrt(r2), inverse2 = inverse * inverse;
    Lanes part[4];
    find_parts(part, 3, r2, inverse, soft2);
    const Lanes ex = d.x * inverse2, ey = d.y * inverse2, ez = d.z * inverse2;
    const Lanes wx = diagonal.x * ex + mixed.x * ey + mixed.y * ez;
    const Lanes wy = mixed.x * ex + diagonal.y * ey + mixed.z * ez;
    const Lanes wz = mixed.y * ex + mixed.z * ey + diagonal.z * ez;
    const Lanes along = wx * ex + wy * ey + wz * ez, spread = diagonal.w * inverse2;
    const Lanes potential = mass * inverse, strength = potential * inverse2, stretch = 2.5f * part[3] * along + (part[1] - part[2] * spread);
    field->x += strength * (stretch * d.x - part[2] * wx), field->y += strength * (stretch * d.y - part[2] * wy);
    field->z += strength * (stretch * d.z - part[2] * wz);
    field->potential += potential * (0.5f * part[2] * along + (part[0] - (1.0f / 3) * part[1] * spread));
}
