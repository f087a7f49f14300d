// Moving the water on: velocity Verlet, with the forces found once a sub-interval from predicted
// velocities and densities.
//
// The state is `position` (w: the bits of the id), `velocity` (w: the strain) and `rate`, which is
// the time derivative of `velocity`.
#include "lib/canvas.cl"
#include "lib/reduce.cl"
#include "sph/water.cl"

GROUP_KERNEL void sph_extremes(global const float4 *position, global const float4 *velocity,
                               global const float4 *rate, uint count, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    uint alive = 0;
    float speed2 = 0.0f, acceleration2 = 0.0f;
    FOR_MY_SHARE(i, count) {
        alive += !is_lost(position[i]);
        speed2 = at_least(dot3(velocity[i].xyz, velocity[i].xyz), speed2);
        acceleration2 = at_least(dot3(rate[i].xyz, rate[i].xyz), acceleration2);
    }
    reduce_put(partials, 0, (Accumulator)(alive, 0.0f), false, scratch);
    reduce_put(partials, 1, (Accumulator)(speed2, 0.0f), true, scratch);
    reduce_put(partials, 2, (Accumulator)(acceleration2, 0.0f), true, scratch);
}

// What moves the walls. Each `turn` is the phase that one tick adds, in 2^-64 of a cycle.
typedef struct {
    float4 shaking;  // the greatest acceleration
    ulong shake_turn, shake_end, paddle_turn;
    float paddle_amplitude, paddle_frequency;
} Drive;

static inline float half_turns(ulong ticks, ulong turn) { return (int)(ticks * turn >> 32) * 0x1p-31f; }

// The paddle eases in as 1 - exp(-2 t / period), so that it starts from rest.
static inline float3 paddle_at(const Drive *drive, ulong ticks) {
    const float w = drive->paddle_frequency, k = w / M_PI_F, phase = half_turns(ticks, drive->paddle_turn);
    const float fading = exp(-(float)ticks * (float)drive->paddle_turn * 0x1p-63f), s = sinpi(phase), c = cospi(phase);
    return drive->paddle_amplitude * (float3)((1.0f - fading) * s, (1.0f - fading) * w * c + k * fading * s,
                                              -(1.0f - fading) * w * w * s + k * fading * (2.0f * w * c - k * s));
}

// Chooses the next sub-interval and moves the clock by it. `cfl` is 0 where it does not adapt.
kernel void sph_tick(global const Accumulator *extremes, const Water water, const Drive drive, float longest, float cfl, ulong end,
                     global Timer *timer) {
    if (get_global_id(0) > 0) return;
    float part = 1.0f;
    if (cfl > 0.0f) {
        const float by_sound = cfl * water.h / (water.gravity.w + sqrt(extremes[1].x));
        const float by_force = 0.25f * sqrt(water.h / sqrt(at_least(extremes[2].x, FLT_MIN)));
        part = at_most(at_least(at_most(by_sound, by_force) / longest, 1.0f / LONGEST), 1.0f);
    }
    const ulong ticks = min((ulong)(part * LONGEST), end - timer->ticks);
    timer->ticks += ticks;
    timer->updates += (long)extremes[0].x + (long)extremes[0].y;
    timer->paddle = (float4)(paddle_at(&drive, timer->ticks), ticks * (1.0f / LONGEST) * longest);
    timer->shaking = drive.shaking * (timer->ticks < drive.shake_end ? sinpi(half_turns(timer->ticks, drive.shake_turn)) : 0.0f);
}

kernel void sph_drift(const Grid grid, const Water water, global const Timer *timer, global float4 *position,
                      global float4 *velocity, global const float4 *rate) {
    const uint i = get_global_id(0);
    if (i >= water.count || is_lost(position[i])) return;
    const float4 midway = velocity[i] + 0.5f * dt_of(timer) * rate[i];
    float3 p = grid_offset(&grid, (float3)(0.0f), position[i].xyz + dt_of(timer) * midway.xyz);
    const float3 beyond = fmax(water.tank_low.xyz - p, p - water.tank_high.xyz);
    if (at_least(at_least(beyond.x, beyond.y), beyond.z) > water.tank_low.w)
        p = (float3)(GRID_NOWHERE, p.z > water.tank_high.w ? SPILLED : LEAKED, 0.0f);
    velocity[i] = midway;
    position[i] = (float4)(p, position[i].w);
}

// Puts the particles in the grid's order, and predicts their state this part of a sub-interval ahead.
// The strain is predicted twice as far. Otherwise the shortest sound waves grow, and can burst a
// droplet; this way they are damped, and flow that keeps its volume is not.
kernel void sph_gather(global const uint *order, const Water water, global const Timer *timer, float ahead,
                       global const float4 *position, global const float4 *velocity, global const float4 *rate,
                       global float4 *point, global float4 *motion, global float4 *midway, global uint *id) {
    const uint i = get_global_id(0);
    if (i >= water.count) return;
    const uint from = order[i];
    const float4 predicted = velocity[from] + ahead * dt_of(timer) * rate[from] * (float4)(1.0f, 1.0f, 1.0f, 2.0f);
    point[i] = (float4)(position[from].xyz, pressure_of(predicted.w, water.gravity.w));
    motion[i] = (float4)(predicted.xyz, 1.0f / (1.0f + predicted.w));
    midway[i] = velocity[from];
    id[i] = as_uint(position[from].w);
}

kernel void sph_place_walls(global const Timer *timer, global const float4 *home, global const uint *home_tag,
                            uint count, global float4 *placed) {
    const uint i = get_global_id(0);
    if (i < count) placed[i] = home[i] + (float4)(home_tag[i] == PADDLE_TAG ? timer->paddle.x : 0.0f, 0.0f, 0.0f, 0.0f);
}

kernel void sph_gather_walls(global const uint *order, uint count, global const float4 *placed,
                             global const uint *home_tag, global float4 *wall, global uint *tag) {
    const uint i = get_global_id(0);
    if (i < count) wall[i] = placed[order[i]], tag[i] = home_tag[order[i]];
}

kernel void sph_paint(CANVAS_ARGUMENTS, const Water water, global const float4 *position,
                      global const float4 *velocity) {
    const uint i = get_global_id(0);
    if (i >= painting.count) return;
    const float4 v = velocity[i];
    const float value = painting.quantity == 0   ? sqrt(dot3(v.xyz, v.xyz))
                        : painting.quantity == 1 ? pressure_of(v.w, water.gravity.w)
                                              : 1.0f + v.w;
    const uint point = painting.by_id ? as_uint(position[i].w) : i;
    if (is_lost(position[i])) hide(CANVAS, point);
    else paint(CANVAS, point, position[i].xyz, v.xyz, value, 1.0f, 1.0f);
}

GROUP_KERNEL void sph_measure(const Water water, global const float4 *position, global const float4 *velocity,
                              global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sums[5] = {NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM}, strain = NO_SUM;
    FOR_MY_SHARE(i, water.count) {
        const float4 p = position[i], v = velocity[i];
        const float s = v.w, c = water.gravity.w;
        // The integral of p / rho^2 along Tait's equation, for each unit of mass.
        const float stored = c * c * s * s / (1.0f + s) *
                             (0.5f + s * (5.0f / 6 + s * (5.0f / 6 + s * (0.5f + s * (1.0f / 6 + s * (1.0f / 42))))));
        const float terms[5] = {0.5f * dot3(v.xyz, v.xyz),
                                is_lost(p) ? 0.0f : -dot3(water.gravity.xyz * water.bounded.xyz, p.xyz - water.tank_low.xyz), stored,
                                is_lost(p) && p.y == SPILLED, is_lost(p) && p.y == LEAKED};
        for (int k = 0; k < 5; k++) sums[k] = compensated_add(sums[k], terms[k]);
        strain = running_max(strain, fabs(s));
    }
    for (int k = 0; k < 5; k++) reduce_put(partials, k, sums[k], false, scratch);
    reduce_put(partials, 5, strain, true, scratch);
}
