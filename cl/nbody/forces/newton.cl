// Newton's law with softening, for one target or a vector of them.
//
// A body is its position, then its mass. G is applied later. `soft2` is the square of a pair's softening
// length or, with SPLINE, of the distance that the spline reaches. It is never quite 0, so a body's pull on
// itself is 0 and not NaN.

#include "lib/lanes.cl"
#include "nbody/box.cl"
#include "nbody/softening.cl"

// What is added to a squared distance. The spline needs only enough to keep it from 0.
#define ADDED_TO_R2(soft2) (SPLINE ? 0x1p-50f * (soft2) : (soft2))

// Declares the offset dx, dy, dz from x, y, z to `source`, or in a box to its nearest image, and the softened
// square of its length.
#define SEPARATION(T, source, x, y, z, soft2)                                                         \
    const T dx = NEAREST(T, source.s0 - x), dy = NEAREST(T, source.s1 - y), dz = NEAREST(T, source.s2 - z); \
    const T r2 = dx * dx + (dy * dy + (dz * dz + ADDED_TO_R2(soft2)))

// Declares the `potential` of a `mass` whose softened squared distance is r2, and the `strength` that the offset
// to it is multiplied by to give its pull. `inverse` is 1 / sqrt(r2). `is_any` says whether a comparison holds in
// any lane. The spline is that of Monaghan and Lattanzio (Astron. Astrophys. 149, 1985).
#define LAW(T, root, is_any, mass, r2, soft2)                                                                           \
    const T inverse = root(r2);                                                                                         \
    T potential = (mass) * inverse, strength = potential * (inverse * inverse);                                         \
    if (SPLINE && is_any(r2 < (soft2))) {                                                                               \
        const T over_h = root((T)(soft2)), u = r2 * inverse * over_h, u2 = u * u, fifteenth = (T)(1) / 15;               \
        const T per_h = (mass) * over_h * fifteenth, per_h3 = per_h * (over_h * over_h);                                \
        const T inner_potential = per_h * (42 - u2 * (80 + u2 * (96 * u - 144)));                                       \
        const T outer_potential = per_h * (48 - u2 * (160 + u * (u * (144 - 32 * u) - 240))) - fifteenth * potential;   \
        const T inner_strength = per_h3 * (160 + u2 * (480 * u - 576));                                                 \
        const T outer_strength = per_h3 * (320 + u * (u * (576 - 160 * u) - 720)) - fifteenth * strength;               \
        potential = u < 0.5f ? inner_potential : u < 1.0f ? outer_potential : potential;                                \
        strength = u < 0.5f ? inner_strength : u < 1.0f ? outer_strength : strength;                                    \
    }                                                                                                                   \
    if (PERIODIC) {                                                                                                     \
        const T within = 1.0f - r2 * (INVERSE_CUTOFF * INVERSE_CUTOFF);                                                 \
        LONG_RANGE(T, long_potential, 0, within);                                                                       \
        LONG_RANGE(T, long_strength, 1, within);                                                                        \
        potential = within > 0.0f ? potential - (mass) * INVERSE_CUTOFF * long_potential : (T)(0);                      \
        strength = within > 0.0f ? strength - (mass) * (INVERSE_CUTOFF * INVERSE_CUTOFF * INVERSE_CUTOFF) * long_strength : (T)(0); \
    }

// `is_any` for one target.
#define IS_TRUE(comparison) (comparison)

// After LAW, in open space: declares `slope`, the rate at which the logarithm of `strength` changes with distance,
// over the distance.
#define STRENGTH_SLOPE(T, root, r2, soft2)                                                                                \
    T slope = -3 * (inverse * inverse);                                                                                   \
    if (SPLINE) {                                                                                                         \
        const T over_h = root((T)(soft2)), u = r2 * inverse * over_h, u3 = u * u * u;                                     \
        const T inner_slope = (45 * u - 36) / (5 + u * u * (15 * u - 18)) * (over_h * over_h);                            \
        const T outer_slope = (3 + u3 * u * (u * (1152 - 480 * u) - 720)) / (u3 * (320 + u * (u * (576 - 160 * u) - 720)) - 1); \
        slope = u < 0.5f ? inner_slope : u < 1.0f ? outer_slope * (inverse * inverse) : slope;                            \
    }

// Adds the pull of `source` on the targets at x, y, z to ax, ay, az. With POTENTIAL, it adds
// its potential to ax instead, unless `is_self`.
#define PULL(T, root, is_any, source, x, y, z, is_self, soft2, ax, ay, az) \
    do {                                                                   \
        SEPARATION(T, source, x, y, z, soft2);                             \
        LAW(T, root, is_any, source.s3, r2, soft2);                        \
        if (POTENTIAL) ax += is_self ? (T)(0) : potential;                 \
        else ax += strength * dx, ay += strength * dy, az += strength * dz; \
    } while (0)

// Runs a statement for each of a work-item's PER_ITEM targets, with constant indices.
#define FOR_MY_TARGETS(k) _Pragma("unroll") for (uint k = 0; k < PER_ITEM; k++)
