// Moving the solids: along their tracks, or freely, by the same velocity Verlet as the water.
#include "sph/body_state.cl"
#include "sph/lines.cl"
#include "sph/tracks.cl"
#include "sph/water.cl"

#define BODY_ARGUMENTS                                                                                                      \
    const Water water, global Timer *timer, global const BodyPlan *plans, global const Track *tracks, global const Segment *segments, \
        global Body *bodies

// Selects the channel of a track in which an absorbing paddle moves: x for a piston, and pitch for a flap.
static inline float8 paddle_channel(global const BodyPlan *plan) { return (float8)(plan->freedom.x, 0.0f, 0.0f, 0.0f, plan->axes[1].y, 0.0f, 0.0f, 0.0f); }

// Sets a body's pose and its derivatives from a track. The body rolls, then pitches, then yaws, about the fixed axes.
static inline void follow(global Body *body, float3 rest, Channels now) {
    const float3 x = (float3)(1.0f, 0.0f, 0.0f), y = x.yxy, z = x.yyx;
    const float4 none = (float4)(0.0f, 0.0f, 0.0f, 1.0f), orientation = turned(turned(turned(none, now.value.s3 * x), now.value.s4 * y), now.value.s5 * z);
    const float3 pitch_axis = rotated(turned(none, now.value.s5 * z), y), roll_axis = rotated(orientation, x);
    const float3 yawing = now.rate.s5 * z, pitching = now.rate.s4 * pitch_axis, rolling = now.rate.s3 * roll_axis;
    body->position = rest + now.value.s012, body->velocity = now.rate.s012, body->acceleration = now.acceleration.s012;
    body->orientation = orientation, body->spin = yawing + pitching + rolling;
    body->spin_rate = now.acceleration.s5 * z + now.acceleration.s4 * pitch_axis + now.acceleration.s3 * roll_axis +
                      cross(yawing, pitching) + cross(yawing + pitching, rolling);
}

// Stores in the timer the inertial forces that act in the moving tank's frame.
static inline void enter_frame(global Timer *timer, const Water *water, global const Body *tank, float3 pivot) {
    const float4 q = tank->orientation;
    const float3 spin = unrotated(q, tank->spin), spin_rate = unrotated(q, tank->spin_rate);
    for (int axis = 0; axis < 3; axis++) {
        const float3 r = (float3)(axis == 0, axis == 1, axis == 2);
        timer->turning[axis] = -cross(spin_rate, r) - cross(spin, cross(spin, r));
    }
    timer->spin = spin, timer->spin_rate = spin_rate;
    timer->shaking = (unrotated(q, water->gravity) - water->gravity) - unrotated(q, tank->acceleration) + cross(spin_rate, pivot) + cross(spin, cross(spin, pivot));
}

// The first half of the kick, and the drift, through this `part` of the timer's sub-interval, which is 0 or 1.
kernel void sph_move_bodies(BODY_ARGUMENTS, uint count, float part) {
    const uint tag = get_global_id(0);
    if (tag >= count || plans[tag].kind == FIXED) return;
    global const BodyPlan *plan = plans + tag;
    global Body *body = bodies + tag;
    const float dt = part * timer->dt;
    if (plan->kind == FREE) {
        if (dt == 0.0f) return;
        body->velocity += 0.5f * dt * body->acceleration, body->spin += 0.5f * dt * body->spin_rate;
        body->position = dithered_sum(body->position, dt * body->velocity, timer, DRIFT);
        body->orientation = turned(body->orientation, dt * body->spin);
        return;
    }
    Channels now = track_at(tracks + tag, segments, timer->ticks);
    if (plan->kind == INLET) {
        body->velocity = now.value.s0 * plan->freedom, body->acceleration = now.rate.s0 * plan->freedom;
        return;
    }
    if (plan->kind == ABSORBING) {
        float4 yielding = body->yielding;
        yielding.y += 0.5f * dt * yielding.z, yielding.x += dt * yielding.y;
        if (fabs(yielding.x) > plan->travel) yielding = (float4)(copysign(plan->travel, yielding.x), 0.0f, 0.0f, yielding.w);
        const float8 channel = paddle_channel(plan);
        now.value += yielding.x * channel, now.rate += yielding.y * channel, now.acceleration += yielding.z * channel;
        body->yielding = yielding;
    }
    follow(body, plan->rest, now);
    if (tag == TANK_TAG) enter_frame(timer, &water, body, plan->rest);
}

// What the water and the lines do to a body, about its reference point.
typedef struct {
    float4 force, torque;  // each ends with the water's inertia against that kind of motion
    float3 impulse, angular_impulse;
} Load;

static inline float3 times(const float3 *rows, float3 v) { return (float3)(dot3(rows[0], v), dot3(rows[1], v), dot3(rows[2], v)); }

static inline float3 momentum_of(global const BodyPlan *plan, float4 orientation, float3 spin) {
    const float3 inertia[3] = {plan->inertia[0], plan->inertia[1], plan->inertia[2]};
    return rotated(orientation, times(inertia, unrotated(orientation, spin)));
}

// The change of spin about the free axes that an angular impulse gives, with `added` inertia about each.
static inline float3 response_to(global const BodyPlan *plan, float4 orientation, float added, float3 angular_impulse) {
    const float3 axes[3] = {plan->axes[0], plan->axes[1], plan->axes[2]};
    const float unit = plan->inertia[0].x + plan->inertia[1].y + plan->inertia[2].z + added;
    float3 rows[3];
    for (int k = 0; k < 3; k++)
        rows[k] = (times(axes, momentum_of(plan, orientation, axes[k])) + added * axes[k]) / unit + (float3)(k == 0, k == 1, k == 2) - axes[k];
    const float3 adjugate[3] = {cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1])};
    return times(axes, times(adjugate, times(axes, angular_impulse))) / (unit * dot3(rows[0], adjugate[0]));
}

// Completes a free body's sub-interval. Part of the water's load is proportional to the body's last acceleration, as an
// added mass. That part is moved to the mass's side of the equation, or a light body would oscillate ever more strongly
// (Soding, Ship Technol. Res. 48, 2001).
static inline void kick_free(global Body *body, global const BodyPlan *plan, const Water *water, global const Timer *timer, Load load) {
    const float4 q = body->orientation;
    const float half_dt = 0.5f * timer->dt;
    const float3 arm = rotated(q, plan->centre), spin = body->spin + half_dt * body->spin_rate;
    const float3 weight = plan->mass * free_fall(water, timer, body->position + arm, body->velocity);
    const float3 angle = 2.0f * atan2(sqrt(dot3(q.xyz, q.xyz)), q.w) * q.xyz * quick_rsqrt(dot3(q.xyz, q.xyz) + FLT_MIN);
    const float3 torque = load.torque.xyz + cross(arm, weight) - plan->stiffness * angle - plan->damping * spin -
                          cross(spin, momentum_of(plan, q, spin)) - momentum_of(plan, q, timer->spin_rate);
    body->acceleration = plan->freedom * (load.force.xyz + weight + load.force.w * body->acceleration) / (plan->mass + load.force.w);
    body->spin_rate = response_to(plan, q, load.torque.w, torque + load.torque.w * body->spin_rate);
    const float excess = at_least(1.0f - plan->mass / (load.force.w + FLT_MIN), 0.0f);
    body->velocity += half_dt * body->acceleration + plan->freedom * load.impulse / (plan->mass + excess * load.force.w);
    body->spin += half_dt * body->spin_rate + response_to(plan, q, excess * load.torque.w, load.angular_impulse);
}

// Force-feedback absorption. The paddle gives way to any load beyond the `expected` one, as water would if the flume
// continued behind it (Salter, Absorbing Wave-Makers and Wide Tanks, 1981; Spinneken and Swan, Ocean Eng. 36, 2009).
static inline void kick_paddle(global Body *body, global const BodyPlan *plan, global const Timer *timer, Load load, float expected) {
    const float4 along = plan->freedom.x * load.force + plan->axes[1].y * load.torque.yyyw;
    float4 yielding = body->yielding;
    yielding.w += (timer->ticks == 0 ? 1.0f : plan->forgetting * timer->dt) * (along.x - expected - yielding.w);
    const float excess = along.x - expected - yielding.w - plan->damping * yielding.y - plan->stiffness * yielding.x;
    yielding.z = (excess + along.w * yielding.z) / (plan->mass + along.w);
    yielding.y += 0.5f * timer->dt * yielding.z;
    body->yielding = yielding;
}

// The values of `stage`. Between the last two, the host adds up the ranks' `totals`.
#define WHOLLY 0
#define ONLY_SUM 1
#define ONLY_KICK 2

// A group adds up the loads on each body that the water moves, and completes its sub-interval. Its wall particles are
// a range of the store, and `places` says where the grid has put each.
GROUP_KERNEL void sph_kick_bodies(BODY_ARGUMENTS, global const uint2 *ranges, global const uint *places, global const float4 *at_rest,
                                  global const float4 *force_inertia, global const float4 *impulse, global const Line *lines,
                                  uint stage, global float16 *totals, global uint *fault) {
    local float16 scratch[GROUP];
    const uint tag = get_group_id(0), me = get_local_id(0);
    global const BodyPlan *plan = plans + tag;
    global Body *body = bodies + tag;
    const bool is_moved = plan->kind == FREE || plan->kind == ABSORBING;
    float16 sum = stage == ONLY_KICK && me == 0 ? totals[tag] : (float16)(0.0f);
    for (uint k = ranges[tag].x + me; is_moved && stage != ONLY_KICK && k < ranges[tag].y; k += GROUP) {
        const float3 arm = rotated(body->orientation, at_rest[k].xyz - plan->rest);
        const float4 force = force_inertia[places[k]], push = impulse[places[k]];
        sum += (float16)(force, cross(arm, force.xyz), force.w * dot3(arm, arm), push, cross(arm, push.xyz), 0.0f);
    }
    for (uint k = me; stage != ONLY_SUM && k < plan->lines; k += GROUP) {
        const float3 arm = rotated(body->orientation, lines[plan->first_line + k].fairlead);
        const float3 force = line_force(lines + plan->first_line + k, body->position + arm, body->velocity + cross(body->spin, arm));
        sum += (float16)(force, 0.0f, cross(arm, force), 0.0f, (float8)(0.0f));
    }
    scratch[me] = sum;
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (me < reach) scratch[me] += scratch[me + reach];
    }
    if (me == 0 && stage == ONLY_SUM) totals[tag] = scratch[0];
    if (me > 0 || !is_moved || stage == ONLY_SUM) return;
    sum = scratch[0];
    const Load load = {sum.s0123, sum.s4567, sum.s89a, sum.scde};
    if (plan->kind == FREE) kick_free(body, plan, &water, timer, load);
    else kick_paddle(body, plan, timer, load, track_at(tracks + tag, segments, timer->ticks).value.s6);
    require(is_finite3(body->velocity + body->spin), fault);
}
