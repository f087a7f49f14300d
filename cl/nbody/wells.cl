// Fixed external potentials. Each of the WELLS is two Real4: its position and GM, then its scale
// length, its scale height, and whether it is an NFW halo.
#include "nbody/real.cl"

// Miyamoto and Nagai (PASJ 27, 1975). With no scale length it is a softened point mass.
static inline Real4 flattened_field(Real3 d, Real gm, Real a, Real b) {
    const Real height = sqrt(d.z * d.z + b * b), lifted = a + height;
    const Real inverse = inverse_root(d.x * d.x + d.y * d.y + lifted * lifted), depth = gm * inverse;
    return (Real4)(-depth * inverse * ((Real3)(d.x, d.y, d.z / height * lifted) * inverse), -depth);
}

// Navarro, Frenk and White (ApJ 462, 1996).
static inline Real4 halo_field(Real3 d, Real gm, Real a, Real least) {
    const Real r = sqrt(inner(d, d) + least * least), y = r / (r + a);
    // ln(1 + r/a) - y is the sum of y^k / k from k = 2, which does not cancel near the middle.
    Real series = 0;
    for (int k = 18; k >= 2; k--) series = series * y + (Real)1 / k;
    const Real within = y < 0.1f ? series * y * y : log1p(r / a) - y;
    return (Real4)(-gm * (within / r / r) * (d / r), -gm * (within + y) / r);
}

// Acceleration, then potential.
static inline Real4 well_field(global const Real4 *well, Real3 p) {
    const Real4 place = well[0], shape = well[1];
    return shape.z > 0 ? halo_field(p - place.xyz, place.w, shape.x, shape.y)
                       : flattened_field(p - place.xyz, place.w, shape.x, shape.y);
}

static inline Real4 wells_field(global const Real4 *wells, Real3 p) {
    Real4 field = 0;
    for (int w = 0; w < WELLS; w++) field += well_field(wells + 2 * w, p);
    return field;
}

// The wells' part of the virial, for each unit of mass.
static inline Real wells_virial(global const Real4 *wells, Real3 p) {
    Real virial = 0;
    for (int w = 0; w < WELLS; w++) virial += inner(p - wells[2 * w].xyz, well_field(wells + 2 * w, p).xyz);
    return virial;
}

kernel void wells_add(global const Real4 *wells, global const Real4 *bodies, uint count, global Real4 *field) {
    const uint i = get_global_id(0);
    if (i < count) field[i] += wells_field(wells, bodies[i].xyz) * (POTENTIAL ? (Real4)(0, 0, 0, 1) : (Real4)(1, 1, 1, 0));
}
