// Newton's law with Plummer's softening, for one target or a vector of them.
//
// A body is its position, then its mass. G is applied later. `soft2` is never quite 0, so a body's
// pull on itself is 0 and not NaN.

#include "lib/lanes.cl"

// Declares the offset dx, dy, dz from x, y, z to `source`, and the softened square of its length.
#define SEPARATION(T, source, x, y, z, soft2)                          \
    const T dx = source.s0 - x, dy = source.s1 - y, dz = source.s2 - z; \
    const T r2 = dx * dx + (dy * dy + (dz * dz + soft2))

// Adds the pull of `source` on the targets at x, y, z to ax, ay, az. With POTENTIAL, it adds
// mass / distance to ax instead, unless `is_self`.
#define PULL(T, root, source, x, y, z, is_self, soft2, ax, ay, az)          \
    do {                                                                    \
        SEPARATION(T, source, x, y, z, soft2);                              \
        const T inverse = root(r2);                                         \
        if (POTENTIAL) {                                                    \
            ax += is_self ? (T)(0) : source.s3 * inverse;                   \
        } else {                                                            \
            const T strength = (source.s3 * inverse) * (inverse * inverse); \
            ax += strength * dx, ay += strength * dy, az += strength * dz;  \
        }                                                                   \
    } while (0)

// Runs a statement for each of a work-item's PER_ITEM targets, with constant indices.
#define FOR_MY_TARGETS(k) _Pragma("unroll") for (uint k = 0; k < PER_ITEM; k++)
