// Inlets and outlets. An inlet is a block of wall particles that move along its flow. Each that crosses its plane
// leaves a fluid particle there, and goes back to the block's far end.
#include "lib/roles.cl"
#include "lib/scan.cl"
#include "sph/body_state.cl"
#include "sph/water.cl"

// An inlet's plan has a point of its plane as `rest`, the plane's normal as `centre`, the flow's direction as `freedom`
// and the block's length along that as `travel`. The inlets' particles are the store's last, from `first` on.
kernel void sph_drift_inlets(global const Timer *timer, global const Body *bodies, global const WallLabel *labels, uint first, uint count,
                             global float4 *at_rest) {
    const uint i = first + get_global_id(0);
    if (i >= count) return;
    const float4 wall = at_rest[i];
    at_rest[i] = (float4)(dithered_sum(wall.xyz, timer->dt * labels[i].speed * bodies[labels[i].tag].velocity, timer, DRIFT), wall.w);
}

// One group drops the lost particles, which the grid has put last, and then adds the new ones in a fixed order.
// Where the water is DIVIDED, every rank makes them all, in the free places after those that are `present`. It leaves the
// exchange to drop what is lost or is another's. `next_high` is the upper half of the next id, and `share` is the
// rank and the number of ranks, which take turns to count a new particle.
GROUP_KERNEL void sph_exchange(const Grid grid, global const uint *starts, const Water water, global const BodyPlan *plans,
                               global const Body *bodies, global const WallLabel *labels, uint first, uint count,
                               global const uint *places, global const float4 *wall_position_pressure, global float4 *at_rest,
                               uint capacity, global Population *population, global float4 *position_id,
                               global float4 *velocity_strain, global float4 *rates, global float4 *stopped, global uint *counts,
                               global const Population *present, global uchar *roles, global uint *id_high, global uint *next_high, uint2 share) {
    local uint scratch[GROUP];
    const uint me = get_local_id(0), kept = DIVIDED ? present->live : starts[grid.cells.w], next_id = population->next_id;
    const ulong first_id = upsample(*next_high, next_id);
    for (uint i = kept + me; !DIVIDED && i < population->live; i += GROUP) atomic_inc(counts + fate_at(position_id[i].xyz));
    barrier(CLK_GLOBAL_MEM_FENCE);
    uint born = 0;
    for (uint tile = first; tile < count; tile += GROUP) {
        const uint i = min(tile + me, count - 1);
        const WallLabel label = labels[i];
        global const BodyPlan *plan = plans + label.tag;
        const bool has_crossed = tile + me < count && dot3(at_rest[i].xyz - plan->rest, plan->centre) > 0.0f;
        const uint2 ranks = group_scan(has_crossed, scratch);
        const uint place = kept + born + ranks.x;
        if (has_crossed && place < capacity) {
            const float strain = tait_strain(pressure_in(wall_position_pressure[places[i]]), water.sound_speed);
            position_id[place] = with_id(at_rest[i].xyz, next_id + born + ranks.x);
            velocity_strain[place] = (float4)(label.speed * bodies[label.tag].velocity, strain);
            rates[place] = 0.0f;
            if (LOADS) stopped[place] = 0.0f;
            const ulong id = first_id + born + ranks.x;
            if (DIVIDED) roles[place] = ROLE_UNCLAIMED, id_high[place] = id >> 32;
            if (id % share.y == share.x) atomic_inc(counts + ENTERED);
        }
        if (has_crossed) at_rest[i] -= (float4)(plan->travel * plan->freedom, 0.0f);
        born += ranks.y;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (me > 0) return;
    const uint added = min(born, capacity - kept);
    population->live = kept + added, population->next_id += added, population->overflow += born - added;
    *next_high = (first_id + added) >> 32;
}
