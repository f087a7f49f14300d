// Putting the wall particles where their bodies are, and in the grid's order.
#include "sph/body_state.cl"
#include "sph/water.cl"

static inline bool is_rigidly_moved(uint kind) { return kind != FIXED && kind != INLET; }

// The part of a moving solid that is inside the tank's own walls takes no room. The paddle replaces the wall at low x.
static inline float part_in_tank(const Water *water, float3 p, uint tag) {
    const float3 room = fmin(p - water->tank_low, water->tank_high - p), walled = water->bounded > 0.0f ? room : (float3)(INFINITY);
    const float least = at_most(at_most(tag == PADDLE_TAG ? INFINITY : walled.x, water->dimensions == 3.0f ? walled.y : INFINITY), walled.z);
    return clamp(0.5f + 1.5f * least / water->spacing, 0.0f, 1.0f);
}

kernel void sph_place_walls(const Grid grid, const Water water, global const BodyPlan *plans, global const Body *bodies,
                            global const float4 *at_rest, global const WallLabel *labels, uint first, uint end, global float4 *placed) {
    const uint i = first + get_global_id(0);
    if (i >= end) return;
    const uint tag = labels[i].tag;
    float4 wall = at_rest[i];
    if (tag != TANK_TAG && is_rigidly_moved(plans[tag].kind)) {
        const float3 p = grid_offset(&grid, (float3)(0.0f), bodies[tag].position + rotated(bodies[tag].orientation, wall.xyz - plans[tag].rest));
        wall = (float4)(p, volume_in(wall) * part_in_tank(&water, p, tag));
    }
    placed[i] = wall;
}

// A free body's velocity is predicted this part of a sub-interval `ahead`, as the water's is. The last number of an
// `acceleration` is 1 if the water moves that wall. `places` is the inverse of `order`.
kernel void sph_gather_walls(global const Timer *timer, float ahead, global const BodyPlan *plans, global const Body *bodies,
                             global const float4 *at_rest, global const WallLabel *labels, uint count, global const uint *order,
                             global const float4 *placed, global float4 *position_volume, global float4 *velocity_volume,
                             global float4 *acceleration, global uint *places) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const uint from = order[i], tag = labels[from].tag, kind = tag == TANK_TAG ? FIXED : plans[tag].kind;
    global const Body *body = bodies + tag;
    float3 v = 0.0f, a = 0.0f;
    if (kind == INLET) v = labels[from].speed * body->velocity, a = labels[from].speed * body->acceleration;
    if (is_rigidly_moved(kind)) {
        const float3 arm = rotated(body->orientation, at_rest[from].xyz - plans[tag].rest);
        const float3 tangential = body->acceleration + cross(body->spin_rate, arm);
        v = body->velocity + cross(body->spin, arm) + (kind == FREE ? ahead * timer->dt : 0.0f) * tangential;
        a = tangential + cross(body->spin, cross(body->spin, arm));
    }
    position_volume[i] = placed[from], velocity_volume[i] = (float4)(v, 0.0f);
    acceleration[i] = (float4)(a, kind == FREE || kind == ABSORBING);
    places[from] = i;
}
