// Newton's law with Plummer's softening, for one target or a vector of them.
//
// A body is its position, then its mass. G is applied later. `soft2` is never quite 0, so a body's
// pull on itself is 0 and not NaN.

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

#if FOR_CPU
// A CPU keeps one target in each lane of a vector.
#define LANE_INDICES (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

static inline float16 rsqrt16(float16 x) {
#if defined(__AVX512F__)
    const float16 y = __builtin_ia32_rsqrt14ps512_mask(x, x, -1);
#elif defined(__AVX__)
    const float8 low = __builtin_ia32_rsqrtps256(x.lo), high = __builtin_ia32_rsqrtps256(x.hi);
    const float16 y = (float16)(low, high);
#else
    return rsqrt(x);
#endif
#if defined(__AVX__)
    // One step of Newton's method takes the estimate to full precision.
    return y * (1.5f - (0.5f * x * y) * y);
#endif
}
#endif
