// External potentials, of which a scene has EXTERNAL_POTENTIALS.
#include "nbody/due.cl"

typedef struct {
    Real3 centre;
    Real gm;
    Real scale_length, scale_height;
    Real shape;
    Real width;                 // a bar's, or a logarithmic halo's flattening
    Real angle, pattern_speed;  // a bar's, at time 0
    Real padding;
} ExternalPotential;

// The values of `shape`. The program's SHAPES has a bit for each that the scene uses.
#define MIYAMOTO_NAGAI 0
#define NFW 1
#define HERNQUIST 2
#define LOGARITHMIC 3
#define BAR 4
#define BULGE 5
#define HAS_SHAPE(it, wanted) ((SHAPES >> wanted & 1) && (it)->shape == wanted)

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

// Hernquist (ApJ 356, 1990).
static inline Real4 hernquist_field(Real3 d, Real gm, Real a, Real least) {
    const Real r = sqrt(inner(d, d) + least * least), depth = gm / (r + a);
    return (Real4)(-depth / (r + a) * (d / r), -depth);
}

// Binney (MNRAS 196, 1981). The potential is 0 at the softened distance `unit`.
static inline Real4 logarithmic_field(Real3 d, Real speed2, Real unit, Real core, Real flattening) {
    const Real3 squashed = (Real3)(d.x, d.y, d.z / (flattening * flattening));
    const Real r2 = inner(d, squashed) + core * core;
    return (Real4)(-speed2 / r2 * squashed, speed2 / 2 * log(r2 / (unit * unit)));
}

// A softened needle of half-length a along x (Long and Murali, ApJ 397, 1992).
static inline Real4 needle_field(Real3 d, Real gm, Real a, Real b, Real c) {
    const Real height = sqrt(d.z * d.z + c * c), lifted = b + height, across2 = d.y * d.y + lifted * lifted;
    const Real near = sqrt((d.x - a) * (d.x - a) + across2), far = sqrt((d.x + a) * (d.x + a) + across2), sum = near + far;
    // The potential depends only on that sum. This is sum - 2 a, in a form that does not cancel near the needle.
    const Real inside = fabs(d.x) < a ? 0 : 2 * (fabs(d.x) - a);
    const Real excess = inside + across2 / (near + fabs(d.x - a)) + across2 / (far + fabs(d.x + a));
    const Real3 slope = (Real3)(d.x * (excess * (sum + 2 * a)) / (sum * sum), d.y, d.z / height * lifted) * (sum / (near * far));
    return (Real4)(-2 * gm / (excess * (sum + 2 * a)) * slope, -gm / (2 * a) * log1p(4 * a / excess));
}

// The lower incomplete gamma function over its limit `whole`.
static inline Real gamma_part(Real s, Real x, Real whole) {
    if (x > (DOUBLE ? 36 : 17)) return 1;
    Real sum = 0, term = 1 / s;
    for (Real k = s + 1; term > 1e-17f * sum; k++) sum += term, term *= x / k;
    return sum * exp(s * log(x) - x) / whole;
}

// The bulge of MWPotential2014, whose density goes as r^-1.8 exp(-(r / a)^2) (Bovy, ApJS 216, 2015).
static inline Real4 bulge_field(Real3 d, Real gm, Real a, Real least) {
    const Real r = sqrt(inner(d, d) + least * least), x = r * r / (a * a), tenth = (Real)1 / 10;
    const Real within_whole = (Real)1.4891922488128171, beyond_whole = (Real)9.513507698668732, within = gamma_part(6 * tenth, x, within_whole);
    return (Real4)(-gm * (within / r / r) * (d / r), -gm * (within / r + (1 - gamma_part(tenth, x, beyond_whole)) * beyond_whole / (within_whole * a)));
}

// Acceleration, then potential.
static inline Real4 field_of(global const ExternalPotential *it, Real3 p, Real time) {
    const Real3 d = p - it->centre;
    const Real gm = it->gm, a = it->scale_length, b = it->scale_height;
    if (HAS_SHAPE(it, NFW)) return nfw_field(d, gm, a, b);
    if (HAS_SHAPE(it, HERNQUIST)) return hernquist_field(d, gm, a, b);
    if (HAS_SHAPE(it, LOGARITHMIC)) return logarithmic_field(d, gm / a, a, b, it->width);
    if (HAS_SHAPE(it, BULGE)) return bulge_field(d, gm, a, b);
    if (!HAS_SHAPE(it, BAR)) return miyamoto_nagai_field(d, gm, a, b);
    const Real angle = it->angle + it->pattern_speed * time, c = cos(angle), s = sin(angle);
    const Real4 own = needle_field((Real3)(c * d.x + s * d.y, c * d.y - s * d.x, d.z), gm, a, it->width, b);
    return (Real4)(c * own.x - s * own.y, c * own.y + s * own.x, own.z, own.w);
}

static inline Real4 external_field(global const ExternalPotential *potentials, Real3 p, Real time) {
    Real4 field = 0;
    for (int k = 0; k < EXTERNAL_POTENTIALS; k++) field += field_of(potentials + k, p, time);
    return field;
}

// Their part of the virial, for each unit of mass.
static inline Real external_virial(global const ExternalPotential *potentials, Real3 p, Real time) {
    Real virial = 0;
    for (int k = 0; k < EXTERNAL_POTENTIALS; k++) virial += inner(p - potentials[k].centre, field_of(potentials + k, p, time).xyz);
    return virial;
}

// The square of the fastest rate at which they turn a body, or at which it crosses one of their features.
static inline Real external_rate2(global const ExternalPotential *potentials, Real3 p, Real3 v, Real3 acceleration) {
    Real rate2 = 0;
    for (global const ExternalPotential *it = potentials; it < potentials + EXTERNAL_POTENTIALS; it++) {
        const Real3 d = p - it->centre;
        // A disc's field changes over its height, and a cusp's over a small part of its radius.
        const bool is_flat = (it->shape == MIYAMOTO_NAGAI && it->scale_length > 0) || it->shape == BAR;
        const bool has_cusp = it->shape == NFW || it->shape == HERNQUIST || it->shape == BULGE;
        const Real core = it->scale_height + (has_cusp ? 1e-3f * it->scale_length : 0);
        const Real length2 = (is_flat ? d.z * d.z : inner(d, d)) + core * core;
        rate2 = larger(larger(sqrt(inner(acceleration, acceleration) / length2), inner(v, v) / length2), rate2);
        rate2 = larger(4 * it->pattern_speed * it->pattern_speed, rate2);
    }
    return rate2;
}

// Their jerk is their field's slope along the path, by a central difference.
static inline Real3 external_jerk(global const ExternalPotential *potentials, Real3 p, Real3 v, Real time, Real rate2) {
    const Real moment = (DOUBLE ? 1e-5f : 5e-3f) * inverse_root(rate2 + 1e-20f);
    return (external_field(potentials, p + moment * v, time + moment) - external_field(potentials, p - moment * v, time - moment)).xyz / (2 * moment);
}

kernel void external_add(global const ExternalPotential *potentials, global const Real4 *position_mass, uint count, Real time,
                         DUE_ARGUMENTS, global Real4 *field) {
    const uint i = get_global_id(0);
    if (i >= count || !IS_DUE(i)) return;
    field[i] += external_field(potentials, position_mass[i].xyz, ONLY_DUE ? due->time : time) * (POTENTIAL ? (Real4)(0, 0, 0, 1) : (Real4)(1));
}
