// The loop over a point's neighbours. A GPU takes them one at a time. A CPU takes eight, one in each
// lane of a vector, and those out of reach get no weight; its arrays are padded for that.
#include "sph/water.cl"

#if FOR_CPU
#define LANES 8
typedef float8 Lanes;
#define LOAD(array, j, a, b, c, d)                                                                         \
    const float16 a##_low = vload16(0, (global const float *)(array + j)), a##_high = vload16(1, (global const float *)(array + j)); \
    const Lanes a = (float8)(a##_low.s048c, a##_high.s048c), b = (float8)(a##_low.s159d, a##_high.s159d),  \
                c = (float8)(a##_low.s26ae, a##_high.s26ae), d = (float8)(a##_low.s37bf, a##_high.s37bf)
#define IN_REACH(j, r2) ((r2 < water.reach2) & (j + (uint8)(0, 1, 2, 3, 4, 5, 6, 7) < run.y))
#define WORTH_TAKING(in_reach) true
#define lanes_divide(a, b) ((a) / (b))
#if defined(__AVX__)
static inline Lanes lanes_rsqrt(Lanes x) {
    const Lanes y = __builtin_ia32_rsqrtps256(x);
    return y * (1.5f - (0.5f * x * y) * y);
}
#else
#define lanes_rsqrt rsqrt
#endif
static inline float total(Lanes x) { return ((x.s0 + x.s4) + (x.s2 + x.s6)) + ((x.s1 + x.s5) + (x.s3 + x.s7)); }
#else
#define LANES 1
typedef float Lanes;
#define LOAD(array, j, a, b, c, d) const float4 a##_all = array[j]; const Lanes a = a##_all.s0, b = a##_all.s1, c = a##_all.s2, d = a##_all.s3
#define IN_REACH(j, r2) (r2 < water.reach2)
#define WORTH_TAKING(in_reach) (in_reach)
#define lanes_divide quick_divide
#define lanes_rsqrt quick_rsqrt
#define total(x) (x)
#endif

#define TOTAL3(sum) (float3)(total(sum##x), total(sum##y), total(sum##z))
#define NEAREST(d, axis) (PERIODIC ? GRID_NEAREST(d, &grid, axis) : (d))

// Runs the statements up to END_NEIGHBOURS for the neighbours j of p, whose `point` is position and
// pressure. They can use
// the offset dx, dy, dz, its square r2, `its_pressure`, and t, which falls from 1 at p to 0 at the
// kernel's reach. Wendland's C2 kernel is then t^4 (5 - 4 t) times `peak`, and its gradient towards
// the neighbour is t^3 d times 5 `peak` / h^2.
#define FOR_EACH_NEIGHBOUR(j, starts, point, p)                                                          \
    FOR_EACH_RUN(run, &grid, starts, p) for (uint j = run.x; j < run.y; j += LANES) {                    \
        LOAD(point, j, its_x, its_y, its_z, its_pressure);                                               \
        const Lanes dx = NEAREST(its_x - p.x, x), dy = NEAREST(its_y - p.y, y), dz = NEAREST(its_z - p.z, z); \
        const Lanes r2 = dx * dx + dy * dy + dz * dz;                                                    \
        if (WORTH_TAKING(IN_REACH(j, r2))) {                                                             \
            const Lanes near = 1.0f - r2 * lanes_rsqrt(r2 + 1e-12f * water.reach2) * water.inverse_reach; \
            const Lanes t = IN_REACH(j, r2) ? near : (Lanes)(0.0f);
#define END_NEIGHBOURS }}

#define WENDLAND(t) (t * t * t * t * (5.0f - 4.0f * t))

// Adds a neighbour's push to the three sums, for each unit of the particle's own volume. `f` is the
// neighbour's volume times t^3, and ux, uy, uz is its velocity relative to the particle. Monaghan's
// artificial viscosity acts only on pairs that approach; the laminar term is that of Morris, Fox and
// Zhu (J. Comput. Phys. 136, 1997).
#define PUSH(sum, f, pressures, is_viscous, ux, uy, uz)                                                  \
    do {                                                                                                 \
        const Lanes opening = (ux) * dx + (uy) * dy + (uz) * dz;                                         \
        const Lanes closing = lanes_divide(opening < 0.0f ? opening : (Lanes)(0.0f), r2 + 0.0025f * water.reach2); \
        const Lanes along = (f) * (is_viscous ? water.artificial * closing - (pressures) : -(pressures)); \
        sum##x += along * dx, sum##y += along * dy, sum##z += along * dz;                                \
        if (is_viscous && LAMINAR) {                                                                     \
            const Lanes drag = (f) * water.laminar;                                                      \
            sum##x += drag * (ux), sum##y += drag * (uy), sum##z += drag * (uz);                         \
        }                                                                                                \
    } while (0)

// The fluid's kernel sum at p, and its pressure carried there hydrostatically under `weight`: equation
// 27 of Adami, Hu and Adams (J. Comput. Phys. 231, 2012). `flow` gets its mean velocity.
static inline float2 fluid_at(const Grid grid, global const uint *starts, const Water water, global const float4 *point,
                              global const float4 *motion, float3 p, float3 weight, float3 *flow) {
    Lanes share = 0.0f, filled = 0.0f, pressure = 0.0f, flow_x = 0.0f, flow_y = 0.0f, flow_z = 0.0f;
    FOR_EACH_NEIGHBOUR(j, starts, point, p)
        LOAD(motion, j, vx, vy, vz, volume);
        const Lanes w = WENDLAND(t);
        share += w, filled += w * volume;
        pressure += w * (its_pressure - lanes_divide(weight.x * dx + weight.y * dy + weight.z * dz, volume + 1e-20f));
        if (NO_SLIP) flow_x += w * vx, flow_y += w * vy, flow_z += w * vz;
    END_NEIGHBOURS
    const float inverse = total(share) > 1e-30f ? 1.0f / total(share) : 0.0f;
    *flow = TOTAL3(flow_) * inverse;
    return (float2)(total(filled) * water.peak, total(pressure) * inverse);
}

static inline float3 weight_now(const Water *water, global const Timer *timer) {
    return (water->gravity.xyz + timer->shaking.xyz) * water->bounded.xyz;
}
