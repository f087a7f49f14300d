// Newton's law with Plummer's softening, for one target or a vector of them.
//
// A body is its position, then its mass. G is applied later. `soft2` is never quite 0, so a body's
// pull on itself is 0 and not NaN.

// Adds the pull of `source` on the targets at x, y, z to ax, ay, az. With POTENTIAL, it adds
// mass / distance to ax instead, unless `is_self`.
#define PULL(Real, inverse_root, source, x, y, z, is_self, soft2, ax, ay, az)          \
    do {                                                                               \
        const Real dx = source.s0 - x, dy = source.s1 - y, dz = source.s2 - z;         \
        const Real inverse = inverse_root(dx * dx + (dy * dy + (dz * dz + soft2)));    \
        if (POTENTIAL) {                                                               \
            ax += is_self ? (Real)(0.0f) : source.s3 * inverse;                        \
        } else {                                                                       \
            const Real strength = (source.s3 * inverse) * (inverse * inverse);         \
            ax += strength * dx;                                                       \
            ay += strength * dy;                                                       \
            az += strength * dz;                                                       \
        }                                                                              \
    } while (0)
