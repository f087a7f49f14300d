// Time stepping by velocity Verlet. The forces are found once in each sub-interval, from predicted velocities and
// densities.
//
// The state is `position_id`, `velocity_strain`, and `rates`, which is the time derivative of the last.
#include "lib/reduce.cl"
#include "sph/water.cl"

// The number of particles that are not lost, their largest squared speed and acceleration, and the sum of their rates of strain.
GROUP_KERNEL void sph_extremes(global const Population *population, global const float4 *position_id,
                               global const float4 *velocity_strain, global const float4 *rates, uint is_sealed,
                               global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    const uint live = population->live;
    uint present = 0;
    float strain_rate = 0.0f, speed2 = 0.0f, acceleration2 = 0.0f;
    FOR_MY_SHARE(i, live) {
        present += !is_lost(position_id[i].xyz);
        strain_rate += rates[i].w;
        speed2 = at_least(dot3(velocity_strain[i].xyz, velocity_strain[i].xyz), speed2);
        acceleration2 = at_least(dot3(rates[i].xyz, rates[i].xyz), acceleration2);
    }
    reduce_put(partials, 0, (Accumulator)(present, 0.0f), false, scratch);
    reduce_put(partials, 1, (Accumulator)(speed2, 0.0f), true, scratch);
    reduce_put(partials, 2, (Accumulator)(acceleration2, 0.0f), true, scratch);
    if (is_sealed) reduce_put(partials, 3, (Accumulator)(strain_rate, 0.0f), false, scratch);
}

// Chooses the next sub-interval and moves the clock by it. `cfl` is 0 where it does not adapt.
GROUP_KERNEL void sph_tick(global const Accumulator *extremes, uint chunks, uint is_sealed, const Water water, float longest, float cfl, ulong end, global Timer *timer) {
    local Accumulator scratch[GROUP];
    const Accumulator present = reduce_total(extremes, 0, chunks, false, scratch);
    const float speed2 = reduce_total(extremes, 1, chunks, true, scratch).x;
    const float acceleration2 = reduce_total(extremes, 2, chunks, true, scratch).x;
    const float strain_rate = is_sealed ? reduce_total(extremes, 3, chunks, false, scratch).x : 0.0f;
    if (get_local_id(0) > 0) return;
    timer->mean_strain_rate = strain_rate / at_least(present.x, 1.0f);
    float part = 1.0f;
    if (cfl > 0.0f) {
        const float speed = sqrt(speed2), acceleration = sqrt(at_least(acceleration2, FLT_MIN));
        const float by_sound = cfl * water.h / (water.sound_speed + speed), by_force = 0.25f * sqrt(water.h / acceleration);
        part = at_most(at_least(at_most(by_sound, by_force) / longest, 1.0f / LONGEST), 1.0f);
    }
    const ulong ticks = min((ulong)(part * LONGEST), end - timer->ticks);
    timer->ticks += ticks;
    timer->updates += (long)present.x + (long)present.y;
    timer->dt = ticks * (1.0f / LONGEST) * longest;
}

// The first half of the kick, and the drift. Liquid that fills a sealed tank cannot change its volume, so any change in its
// mean strain is an error, which would add up to a great pressure. It is taken away.
kernel void sph_drift(const Grid grid, const Water water, global const Timer *timer, global const Population *population,
                      global float4 *position_id, global float4 *velocity_strain, global const float4 *rates) {
    const uint i = get_global_id(0);
    if (i >= population->live || is_lost(position_id[i].xyz)) return;
    const float4 midway = velocity_strain[i] + 0.5f * timer->dt * (rates[i] - (float4)(0.0f, 0.0f, 0.0f, 2.0f * timer->mean_strain_rate));
    float3 p = grid_offset(&grid, (float3)(0.0f), dithered_sum(position_id[i].xyz, timer->dt * midway.xyz, timer, DRIFT));
    const float3 beyond = fmax(water.tank_low - p, p - water.tank_high);
    if (at_least(at_least(beyond.x, beyond.y), beyond.z) > water.spacing)
        p = place_of_the_lost(is_in_outlet(&water, p) ? DRAINED : p.z > water.spill_height ? SPILLED : LEAKED);
    velocity_strain[i] = midway;
    position_id[i] = with_id(p, id_in(position_id[i]));
}

// Puts the particles in the grid's order, and predicts their state this part of a sub-interval ahead.
// The strain is predicted twice as far. Otherwise the shortest sound waves grow, and can burst a
// droplet; this way they are damped, and flow that keeps its volume is not.
kernel void sph_gather(global const uint *order, const Water water, global const Timer *timer, float ahead,
                       global const Population *population, global const float4 *position_id,
                       global const float4 *velocity_strain, global const float4 *rates, global float4 *position_pressure,
                       global float4 *velocity_volume, global float4 *midway, global uint *id) {
    const uint i = get_global_id(0);
    if (i >= population->live) return;
    const uint from = order[i];
    const float4 predicted = velocity_strain[from] + ahead * timer->dt * rates[from] * (float4)(1.0f, 1.0f, 1.0f, 2.0f);
    position_pressure[i] = (float4)(position_id[from].xyz, tait_pressure(strain_in(predicted), water.sound_speed));
    velocity_volume[i] = (float4)(predicted.xyz, 1.0f / (1.0f + strain_in(predicted)));
    midway[i] = velocity_strain[from];
    id[i] = id_in(position_id[from]);
}

// Flags the particles to keep, and counts the lost ones by the reason for their loss.
kernel void sph_flag_lost(global const Population *population, global const float4 *position_id, global uint *keep,
                          global uint *losses) {
    const uint i = get_global_id(0);
    if (i >= population->live) return;
    keep[i] = !is_lost(position_id[i].xyz);
    if (!keep[i]) atomic_inc(losses + fate_at(position_id[i].xyz));
}

// Before the start, moves still water a little way along its acceleration, towards the places where it can rest. Its
// pressure is held to that under a surface at `level`, plus `background`.
kernel void sph_relax(const Grid grid, const Water water, float level, float background, global const Population *population,
                      global float4 *position_id, global float4 *velocity_strain, global const float4 *rates) {
    const uint i = get_global_id(0);
    if (i >= population->live || is_lost(position_id[i].xyz)) return;
    const float g = -water.gravity.z * water.bounded.z, h = water.h;
    const float stiffness = 2.0f * (background + g * at_least(level - position_id[i].z, 0.0f)) + 2.0f * g * h;
    const float3 drive = water.gravity * (1.0f - water.bounded), step = (rates[i].xyz - drive) * (0.5f * h * h / stiffness);
    const float part = is_in_outlet(&water, position_id[i].xyz) ? 0.0f : at_most(0.05f * h * quick_rsqrt(dot3(step, step) + FLT_MIN), 1.0f);
    const float3 p = grid_offset(&grid, (float3)(0.0f), position_id[i].xyz + part * step);
    position_id[i] = with_id(p, id_in(position_id[i]));
    velocity_strain[i] = (float4)((float3)(0.0f), tait_strain(background + g * at_least(level - p.z, 0.0f), water.sound_speed));
}

// A copy of another of the store's arrays in the grid's order.
kernel void sph_reorder(global const uint *order, global const Population *population, global const float4 *array, global float4 *sorted) {
    const uint i = get_global_id(0);
    if (i < population->live) sorted[i] = array[order[i]];
}
