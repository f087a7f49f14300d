// Fixed external potentials, of which a scene has EXTERNAL_POTENTIALS.
#include "nbody/real.cl"

typedef struct {
    Real3 centre;
    Real gm;
    Real scale_length, scale_height;
    Real is_nfw;  // 1, or else it is Miyamoto and Nagai's
} ExternalPotential;

// Miyamoto and Nagai (PASJ 27, 1975). With no scale length it is a softened point mass.
static inline Real4 miyamoto_nagai_field(Real3 d, Real gm, Real a, Real b) {
    const Real height = sqrt(d.z * d.z + b * b), lifted = a + height;
    const Real inverse = inverse_root(d.x * d.x + d.y * d.y + lifted * lifted), depth = gm * inverse;
    return (Real4)(-depth * inverse * ((Real3)(d.x, d.y, d.z / height * lifted) * inverse), -depth);
}

// Navarro, Frenk and White (ApJ 462, 1996).
static inline Real4 nfw_field(Real3 d, Real gm, Real a, Real least) {
    const Real r = sqrt(inner(d, d) + least * least), y = r / (r + a);
    // ln(1 + r/a) - y is the sum of y^k / k from k = 2, which does not cancel near the middle.
    Real series = 0;
    for (int k = 18; k >= 2; k--) series = series * y + (Real)1 / k;
    const Real within = y < 0.1f ? series * y * y : log1p(r / a) - y;
    return (Real4)(-gm * (within / r / r) * (d / r), -gm * (within + y) / r);
}

// Acceleration, then potential.
static inline Real4 field_of(global const ExternalPotential *it, Real3 p) {
    return it->is_nfw > 0 ? nfw_field(p - it->centre, it->gm, it->scale_length, it->scale_height)
                          : miyamoto_nagai_field(p - it->centre, it->gm, it->scale_length, it->scale_height);
}

static inline Real4 external_field(global const ExternalPotential *potentials, Real3 p) {
    Real4 field = 0;
    for (int k = 0; k < EXTERNAL_POTENTIALS; k++) field += field_of(potentials + k, p);
    return field;
}

// Their part of the virial, for each unit of mass.
static inline Real external_virial(global const ExternalPotential *potentials, Real3 p) {
    Real virial = 0;
    for (int k = 0; k < EXTERNAL_POTENTIALS; k++) virial += inner(p - potentials[k].centre, field_of(potentials + k, p).xyz);
    return virial;
}

// The square of the fastest rate at which they turn a body, or at which it crosses one of their features.
static inline Real external_rate2(global const ExternalPotential *potentials, Real3 p, Real3 v, Real3 acceleration) {
    Real rate2 = 0;
    for (global const ExternalPotential *it = potentials; it < potentials + EXTERNAL_POTENTIALS; it++) {
        const Real3 d = p - it->centre;
        // A disc's field changes over its height, and a cusp's over a small part of its radius.
        const Real core = it->scale_height + 1e-3f * it->scale_length * it->is_nfw;
        const Real length2 = (it->scale_length > 0 && it->is_nfw == 0 ? d.z * d.z : inner(d, d)) + core * core;
        rate2 = larger(larger(sqrt(inner(acceleration, acceleration) / length2), inner(v, v) / length2), rate2);
    }
    return rate2;
}

// Their jerk is their field's slope along the path, by a central difference.
static inline Real3 external_jerk(global const ExternalPotential *potentials, Real3 p, Real3 v, Real rate2) {
    const Real moment = (DOUBLE ? 1e-5f : 5e-3f) * inverse_root(rate2 + 1e-20f);
    return (external_field(potentials, p + moment * v) - external_field(potentials, p - moment * v)).xyz / (2 * moment);
}

kernel void external_add(global const ExternalPotential *potentials, global const Real4 *position_mass, uint count, global Real4 *field) {
    const uint i = get_global_id(0);
    if (i < count) field[i] += external_field(potentials, position_mass[i].xyz) * (POTENTIAL ? (Real4)(0, 0, 0, 1) : (Real4)(1));
}
