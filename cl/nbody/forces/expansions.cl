// Local expansions: the potential's Cartesian Taylor series, of ORDER, about the middle of a group of
// targets. A far node is added to the series once, through its mass and its second moments, and the series
// is evaluated once at each target. Every function works on LANES nodes or targets.
#include "nbody/forces/near_field.cl"

// The series has a term for each x^a y^b z^c with a + b + c up to ORDER, and this is its index.
#define TERM(a, b, c) (TERMS_BELOW((a) + (b) + (c)) + ((b) + (c)) * ((b) + (c) + 1) / 2 + (c))
#define TERMS_BELOW(degree) ((degree) * ((degree) + 1) * ((degree) + 2) / 6)
#define TERMS TERMS_BELOW(ORDER + 1)

// The terms are spelt out, so that every index is a constant and the series stays in registers.
#define DEGREE_1(F) F(1, 0, 0) F(0, 1, 0) F(0, 0, 1)
#define DEGREE_2(F) F(2, 0, 0) F(1, 1, 0) F(1, 0, 1) F(0, 2, 0) F(0, 1, 1) F(0, 0, 2)
#define DEGREE_3(F) F(3, 0, 0) F(2, 1, 0) F(2, 0, 1) F(1, 2, 0) F(1, 1, 1) F(1, 0, 2) F(0, 3, 0) F(0, 2, 1) F(0, 1, 2) F(0, 0, 3)
#define DEGREE_4(F) F(4, 0, 0) F(3, 1, 0) F(3, 0, 1) F(2, 2, 0) F(2, 1, 1) F(2, 0, 2) F(1, 3, 0) F(1, 2, 1) F(1, 1, 2) F(1, 0, 3) \
                    F(0, 4, 0) F(0, 3, 1) F(0, 2, 2) F(0, 1, 3) F(0, 0, 4)
#define DEGREE_5(F) F(5, 0, 0) F(4, 1, 0) F(4, 0, 1) F(3, 2, 0) F(3, 1, 1) F(3, 0, 2) F(2, 3, 0) F(2, 2, 1) F(2, 1, 2) F(2, 0, 3) \
                    F(1, 4, 0) F(1, 3, 1) F(1, 2, 2) F(1, 1, 3) F(1, 0, 4) F(0, 5, 0) F(0, 4, 1) F(0, 3, 2) F(0, 2, 3) F(0, 1, 4) \
                    F(0, 0, 5)
#define DEGREE_6(F) F(6, 0, 0) F(5, 1, 0) F(5, 0, 1) F(4, 2, 0) F(4, 1, 1) F(4, 0, 2) F(3, 3, 0) F(3, 2, 1) F(3, 1, 2) F(3, 0, 3) \
                    F(2, 4, 0) F(2, 3, 1) F(2, 2, 2) F(2, 1, 3) F(2, 0, 4) F(1, 5, 0) F(1, 4, 1) F(1, 3, 2) F(1, 2, 3) F(1, 1, 4) \
                    F(1, 0, 5) F(0, 6, 0) F(0, 5, 1) F(0, 4, 2) F(0, 3, 3) F(0, 2, 4) F(0, 1, 5) F(0, 0, 6)
#define RISING(F) DEGREE_1(F) DEGREE_2(F) DEGREE_3(F) DEGREE_4(F) DEGREE_5(F) DEGREE_6(F)
#define FALLING(F) DEGREE_6(F) DEGREE_5(F) DEGREE_4(F) DEGREE_3(F) DEGREE_2(F) DEGREE_1(F)

// One step of McMurchie and Davidson's recurrence (J. Comput. Phys. 26, 1978) for the derivatives of
// 1 / r. It goes along an axis whose power is 1 if there is one, since that costs least.
ALWAYS_INLINE void differentiate(Lanes *d, Lanes3 unit, int a, int b, int c) {
    const int i = a == 1 || (a > 1 && b != 1 && c != 1), j = !i && (b == 1 || (b > 1 && c != 1)), k = !i && !j;
    const int power = i * a + j * b + k * c;
    const Lanes first = (i ? unit.x : j ? unit.y : unit.z) * d[TERM(a - i, b - j, c - k)];
    if (power > 1) d[TERM(a, b, c)] = first + (float)(power - 1) * d[TERM(a - 2 * i, b - 2 * j, c - 2 * k)];
    else d[TERM(a, b, c)] = first;
}

// One derivative of a node's potential. `q` is its second moments over r^2: half of xx, yy and zz, then xy, xz and yz.
ALWAYS_INLINE Lanes with_quadrupole(const Lanes *d, const Lanes *q, int a, int b, int c) {
    if (a + b + c > ORDER - 2) return d[TERM(a, b, c)];
    return d[TERM(a, b, c)] + q[0] * d[TERM(a + 2, b, c)] + q[1] * d[TERM(a, b + 2, c)] + q[2] * d[TERM(a, b, c + 2)] +
           q[3] * d[TERM(a + 1, b + 1, c)] + q[4] * d[TERM(a + 1, b, c + 1)] + q[5] * d[TERM(a, b + 1, c + 1)];
}

// Adds nodes to a local expansion. `offset` is from each to the group's middle, and `moments` are the six
// of a TreeNode. So that nothing overflows, the derivatives of degree n > 0 are held times size^(n - 1).
ALWAYS_INLINE void add_to_expansion(Lanes *series, Lanes3 offset, Lanes mass, const Lanes *moments, float size, Lanes soft2) {
    const Lanes r2 = softened_square(offset, soft2), inverse = lanes_rsqrt(r2);
    const Lanes3 unit = {offset.x * inverse, offset.y * inverse, offset.z * inverse};
    Lanes d[TERMS], q[6], weight[ORDER + 1], part[ORDER + 1];
    find_parts(part, ORDER, r2, inverse, soft2);
    // The derivatives at unit distance, from (-1)^m (2m - 1)!! for each m from ORDER down to 0.
#define STEP(a, b, c) if (a + b + c <= ORDER - m) differentiate(d, unit, a, b, c);
#pragma unroll
    for (int m = ORDER; m >= 0; m--) {
        FALLING(STEP)
        d[0] = part[m] * (m == 0 ? 1.0f : m == 1 ? -1.0f : m == 2 ? 3.0f : m == 3 ? -15.0f : m == 4 ? 105.0f : m == 5 ? -945.0f : 10395.0f);
    }
#undef STEP
#pragma unroll
    for (int k = 0; k < 6; k++) q[k] = moments[k] * (inverse * inverse * (k < 3 ? 1.0f / 6 : 1.0f / 3));
    weight[0] = mass * inverse, weight[1] = weight[0] * inverse;
#pragma unroll
    for (int n = 2; n <= ORDER; n++) weight[n] = weight[n - 1] * (size * inverse);
#define STEP(a, b, c) if (a + b + c <= ORDER) series[TERM(a, b, c)] += weight[a + b + c] * with_quadrupole(d, q, a, b, c);
    STEP(0, 0, 0) RISING(STEP)
#undef STEP
}

// Adds one term of a local expansion at the point y, and leaves y^(a, b, c) / (a! b! c!) in `powers`.
ALWAYS_INLINE void add_term(Field *sum, Lanes *powers, local const float *series, Lanes3 y, int a, int b, int c) {
    const int i = a > 0, j = !i && b > 0, k = !i && !j;
    const Lanes power = powers[TERM(a - i, b - j, c - k)] * (i ? y.x * (1.0f / a) : j ? y.y * (1.0f / b) : y.z * (1.0f / c));
    powers[TERM(a, b, c)] = power;
    sum->potential += series[TERM(a, b, c)] * power;
    if (a + b + c == ORDER) return;
    sum->x += series[TERM(a + 1, b, c)] * power, sum->y += series[TERM(a, b + 1, c)] * power, sum->z += series[TERM(a, b, c + 1)] * power;
}

// Adds the field of a local expansion whose middle is at the offset d.
ALWAYS_INLINE void add_expansion(Field *field, local const float *series, Lanes3 d, float size) {
    const float inverse = -1.0f / size;
    const Lanes3 y = {d.x * inverse, d.y * inverse, d.z * inverse};
    Field sum = {(Lanes)(series[TERM(1, 0, 0)]), (Lanes)(series[TERM(0, 1, 0)]), (Lanes)(series[TERM(0, 0, 1)]), (Lanes)(0.0f)};
    Lanes powers[TERMS];
    powers[0] = 1.0f;
#define STEP(a, b, c) if (a + b + c <= ORDER) add_term(&sum, powers, series, y, a, b, c);
    RISING(STEP)
#undef STEP
    field->x += sum.x, field->y += sum.y, field->z += sum.z, field->potential += series[0] + size * sum.potential;
}
