// The loop over a point's neighbours. Candidates that are out of reach get no weight.
#include "lib/lanes.cl"
#include "sph/water.cl"

#define IN_REACH(j, r2) IN_RUN(j, r2 < water.reach2)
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
