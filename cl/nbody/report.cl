// What is read from the bodies: points, sums and Lagrangian radii.
#include "lib/canvas.cl"
#include "lib/reduce.cl"
#include "nbody/box.cl"
#include "nbody/forces/external.cl"

kernel void nbody_paint(CANVAS_ARGUMENTS, global const Real4 *position_mass, global const Real4 *velocity,
                        global const float *sizes, global const Real *radius, float per_radius, float4 centre, float4 frame_velocity,
                        uint primary, float g, global const Real4 *field, global const Real4 *long_range, float per_depth) {
    const uint i = get_global_id(0);
    if (i >= painting.count) return;
    if (velocity[i].w < 0) {
        hide(CANVAS, i);
        return;
    }
    const float4 v = convert_float4(velocity[i]) + frame_velocity;
    const float3 p = convert_float3(position_mass[i].xyz);
    float value = painting.quantity == 0 ? length(v.xyz) : painting.quantity == 1 ? v.w : length(p - centre.xyz);
    if (PERIODIC) {
        // The short-range potential is a smoothed density.
        const float density = (float)(long_range[i].w - field[i].w) * per_depth;
        value = painting.quantity == 0 ? 0.30103f * native_log2(at_least(density, 1e-3f)) : painting.quantity == 1 ? length(v.xyz) : v.w;
    } else if (painting.quantity == 3) {
        const float3 r = convert_float3(position_mass[i].xyz - position_mass[primary].xyz), w = convert_float3(velocity[i].xyz - velocity[primary].xyz);
        const float gm = g * (float)(position_mass[primary].w + position_mass[i].w);
        value = i == primary || gm == 0.0f ? 0.0f : length(cross(w, cross(r, w)) / gm - normalize(r));
    }
    // Bodies that grow by merging are drawn larger.
    paint(CANVAS, i, p, v.xyz, value, sizes[(uint)v.w] * (per_radius > 0.0f ? clamp((float)radius[i] * per_radius, 1.0f, 8.0f) : 1.0f), 1.0f);
}

static inline Accumulator compensated_add_real(Accumulator sum, Real term) {
    return compensated_merge(sum, (Accumulator)((float)term, (float)(term - (float)term)));
}

#define SUMS 17

GROUP_KERNEL void nbody_measure(global const Real4 *position_mass, global const Real4 *velocity, global const Real4 *field,
                                global const ExternalPotential *potentials, uint count, Real time, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sums[SUMS];
    for (int c = 0; c < SUMS; c++) sums[c] = NO_SUM;
    FOR_MY_SHARE(i, count) {
        const Real m = position_mass[i].w;
        if (m == 0) continue;
        const Real3 x = position_mass[i].xyz, v = velocity[i].xyz, p = m * v, l = cross(x, p);
        // Each pair's energy is shared between two bodies, and that in a fixed potential belongs to one.
        const Real4 outside = external_field(potentials, x, time);
        const Real own = field[i].w - outside.w;
        // Weighting by the depth of the potential finds the middle of the densest part, and ignores escapers.
        const Real weight = m * (own * own + 1e-30f);
        const Real terms[SUMS] = {inner(p, v) / 2, m * (own / 2 + outside.w), p.x, p.y, p.z, l.x, l.y, l.z,
                                  m * (own / 2 + external_virial(potentials, x, time)), m, weight * x.x, weight * x.y, weight * x.z, weight,
                                  m * x.x, m * x.y, m * x.z};
        for (int c = 0; c < SUMS; c++) sums[c] = compensated_add_real(sums[c], terms[c]);
    }
    for (int c = 0; c < SUMS; c++) reduce_put(partials, c, sums[c], false, scratch);
}

#define RADII 5

// The mass within each of the first five squared radii.
GROUP_KERNEL void nbody_enclosed(global const Real4 *position_mass, uint count, float4 centre, float8 radii2,
                                 global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    const float limits[RADII] = {radii2.s0, radii2.s1, radii2.s2, radii2.s3, radii2.s4};
    Accumulator sums[RADII] = {NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM};
    FOR_MY_SHARE(i, count) {
        const float3 d = convert_float3(position_mass[i].xyz) - centre.xyz;
        for (int c = 0; c < RADII; c++) sums[c] = compensated_add(sums[c], dot3(d, d) <= limits[c] ? (float)position_mass[i].w : 0.0f);
    }
    for (int c = 0; c < RADII; c++) reduce_put(partials, c, sums[c], false, scratch);
}
