// Painting the water's particles, and summing its diagnostics.
#include "lib/canvas.cl"
#include "lib/reduce.cl"
#include "sph/water.cl"

// Particles that have been removed have no place in the store, so their points are hidden beforehand.
kernel void sph_hide_all(CANVAS_ARGUMENTS) {
    if (get_global_id(0) < painting.count) hide(CANVAS, get_global_id(0));
}

// `ids_fit` says whether every id is below the number of points, which is so unless inlets keep making new ones.
kernel void sph_paint(CANVAS_ARGUMENTS, const Water water, global const Population *population,
                      global const float4 *position_id, global const float4 *velocity_strain, uint ids_fit) {
    const uint i = get_global_id(0);
    if (i >= painting.count) return;
    const float3 p = position_id[i].xyz, v = velocity_strain[i].xyz;
    if (i >= population->live || is_lost(p)) {
        if (!painting.by_id) hide(CANVAS, i);
        return;
    }
    const float strain = strain_in(velocity_strain[i]);
    const float value = painting.quantity == 0   ? sqrt(dot3(v, v))
                        : painting.quantity == 1 ? tait_pressure(strain, water.sound_speed)
                                                 : 1.0f + strain;
    paint(CANVAS, painting.by_id && ids_fit ? id_in(position_id[i]) : i, p, v, value, 1.0f, 1.0f);
}

// The kinetic, potential and internal energies for each unit of a particle's mass, and the largest strain.
GROUP_KERNEL void sph_measure(const Water water, global const Population *population, global const float4 *position_id,
                              global const float4 *velocity_strain, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sums[3] = {NO_SUM, NO_SUM, NO_SUM}, largest = NO_SUM;
    FOR_MY_SHARE(i, population->live) {
        const float3 p = position_id[i].xyz, v = velocity_strain[i].xyz;
        const float strain = strain_in(velocity_strain[i]);
        const float terms[3] = {0.5f * dot3(v, v), -dot3(water.gravity * water.bounded, p - water.tank_low),
                                tait_energy(strain, water.sound_speed)};
        for (int k = 0; k < 3; k++) sums[k] = compensated_add(sums[k], terms[k]);
        largest = running_max(largest, fabs(strain));
    }
    for (int k = 0; k < 3; k++) reduce_put(partials, k, sums[k], false, scratch);
    reduce_put(partials, 3, largest, true, scratch);
}
