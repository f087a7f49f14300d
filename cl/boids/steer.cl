// A sub-interval of a flock, by the rules of Reynolds (SIGGRAPH 1987), of Vicsek et al. (Phys. Rev.
// Lett. 75, 1995) or of Couzin et al. (J. Theor. Biol. 218, 2002).
#include "boids/flock.cl"
#include "lib/population.cl"
#include "lib/random.cl"
#include "lib/colliders.cl"

kernel void boids_gather(global const uint *order, uint count, global const float4 *position, global const float4 *velocity,
                         global float4 *sorted_position, global float4 *sorted_velocity) {
    const uint i = get_global_id(0);
    if (i < count) sorted_position[i] = position[order[i]], sorted_velocity[i] = velocity[order[i]];
}

typedef struct {
    float3 position;
    float radius;  // within which it does not pull
    float strength;
} Attractor;

// The acceleration that walls, obstacles, attractors and predators ask for.
static inline float3 external_steering(const Grid *grid, const Rules *rules, global const Collider *obstacles,
                                       global const Attractor *attractors, global const float4 *predator_position,
                                       global const float4 *predator_velocity, float3 p) {
    const float avoiding = 2.0f * rules->max_acceleration;
    float3 a = 0.0f;
#if BOUNDARY == WALLS && MODEL != VICSEK
    const float3 margin = fmin(rules->half_size, rules->wall_margin);
    a -= avoiding * sign(p) * fmax(fabs(p) - (rules->half_size - margin), 0.0f) / fmax(margin, FLT_MIN);
#endif
    for (int k = 0; k < OBSTACLES; k++) {
        const float4 surface = collider_surface(obstacles + k, p);
        a += surface.xyz * (avoiding * at_least(1.0f - surface.w / rules->wall_margin, 0.0f));
    }
    for (int k = 0; k < ATTRACTORS; k++) {
        const float3 d = grid_offset(grid, p, attractors[k].position);
        const float r = sqrt(dot3(d, d)), beyond = r - attractors[k].radius;
        if (beyond > 0.0f) a += d * (attractors[k].strength * beyond / (r * r));
    }
    for (int k = 0; k < PREDATORS; k++) {
        const float3 d = grid_offset(grid, predator_position[k].xyz, p);
        const float fright = at_least(1.0f - sqrt(dot3(d, d)) / predator_position[k].w, 0.0f);
        a += unit_or(d, (float3)(0.0f)) * (predator_velocity[k].w * fright);
    }
    return (float3)(a.x, FLAT ? 0.0f : a.y, a.z);
}

// A heading within half of `noise` of `ahead`, uniform over an arc in 2-D and a cone in 3-D.
static inline float3 with_noise(float3 ahead, float noise, float2 u) {
    const float3 across = sideways(ahead);
    if (FLAT) return cos(noise * (u.x - 0.5f)) * ahead - sin(noise * (u.x - 0.5f)) * across;
    const float quarter = sin(0.25f * noise), dip = 2.0f * u.x * quarter * quarter;
    return (1.0f - dip) * ahead + sqrt(dip * (2.0f - dip)) * (cospi(2.0f * u.y) * across + sinpi(2.0f * u.y) * cross(ahead, across));
}

// What a boid adds up over its neighbours. It meets itself too, at no distance, which adds only to
// `followed` and to `flow`.
typedef struct {
    Lanes followed;  // how many it lines up with
    Lanes3 flow;     // their velocities
    Lanes3 crowd;    // the directions to those that are too near
    Lanes3 draw;     // the offsets or directions to those that it makes for
} Neighbourhood;

// `v` is each boid's own velocity, and `view` is the rules' times its square.
ALWAYS_INLINE void add_neighbour(Neighbourhood *sums, const Rules *rules, Lanes3 v, Lanes view, Separation to, float3 velocity) {
    const Lanes ahead = lanes_dot(to.offset, v), margin = -2.0f * lanes_abs(view) * tiny2(rules), none = 0.0f, one = 1.0f;
    // The test of the angle, squared with its sign kept, needs no root.
    const LaneMask is_in_view = ahead * lanes_abs(ahead) >= view * to.r2 + margin;
    const Lanes seen = (MODEL == VICSEK ? to.is_near : to.is_near & is_in_view) ? one : none;
#if MODEL == COUZIN
    const Lanes inverse = lanes_rsqrt(to.r2), follows = to.r2 < rules->orientation2 ? seen : none;
    lanes_accumulate(&sums->crowd, to.is_near & (to.r2 < rules->personal2) ? inverse : none, to.offset);
    lanes_accumulate(&sums->draw, (seen - follows) * inverse, to.offset);
#else
    const Lanes follows = seen;
#endif
#if MODEL == REYNOLDS
    const Lanes crowding = lanes_divide(seen, to.r2) - rules->inverse_personal2;
    lanes_accumulate(&sums->crowd, lanes_above_zero(crowding), to.offset);
    lanes_accumulate(&sums->draw, seen, to.offset);
#endif
    sums->followed += follows;
    lanes_accumulate(&sums->flow, follows, lanes_repeat(velocity));
}

// Finds each boid's Neighbourhood. Steering is a kernel of its own, so that no item is idle in it.
CLUSTER_KERNEL void boids_look(const Grid grid, global const uint *restrict starts, const Rules rules,
                               global const float4 *restrict sorted_position, global const float4 *restrict sorted_velocity,
                               global float4 *restrict flow_followed, global float4 *restrict crowd, global float4 *restrict draw, PASS_ARGUMENTS) {
    DECLARE_CLUSTER(any_cluster, rules.count);
    const Cluster cluster = cluster_in_pass(any_cluster, roles, pass);
    const Lanes3 v = cluster_load(cluster, sorted_velocity).vector;
    const Lanes view = rules.view * lanes_dot(v, v);
    Neighbourhood sums = {(Lanes)(0.0f), lanes_zero(), lanes_zero(), lanes_zero()};
    FOR_EACH_PAIR(other, cluster, sorted_position, &grid, starts, sorted_position, sorted_velocity)
        add_neighbour(&sums, &rules, v, view, separation_of(other, &rules), other.value.xyz);
    sums.followed = cluster_total(cluster, sums.followed), sums.flow = cluster_total3(cluster, sums.flow);
    if (MODEL != VICSEK) sums.crowd = cluster_total3(cluster, sums.crowd), sums.draw = cluster_total3(cluster, sums.draw);
    FOR_MY_MEMBERS(k, cluster) {
        const uint i = cluster.first + k;
        flow_followed[i] = (float4)(lane_of3(sums.flow, k), lane_of(sums.followed, k));
        if (MODEL != VICSEK) crowd[i] = (float4)(lane_of3(sums.crowd, k), 0.0f), draw[i] = (float4)(lane_of3(sums.draw, k), 0.0f);
    }
}

// `clock` is the seed, then the number of this sub-interval. Until they are replaced, `position` and
// `velocity` hold the `crowd` and the `draw`.
kernel void boids_steer(const Grid grid, const Rules rules, uint4 clock, global const Collider *obstacles,
                        global const Attractor *attractors, global const float4 *predator_position,
                        global const float4 *predator_velocity, global const float4 *restrict sorted_position,
                        global const float4 *restrict sorted_velocity, global const float4 *restrict flow_followed,
                        global float4 *restrict position, global float4 *restrict velocity, global uint *fault, PASS_ARGUMENTS) {
    const uint i = get_global_id(0);
    if (i >= rules.count || !are_in_pass(roles, pass, i, 1)) return;
    float3 p = sorted_position[i].xyz, v = sorted_velocity[i].xyz;
    const float3 crowd = position[i].xyz, draw = velocity[i].xyz, flow = flow_followed[i].xyz, nothing = 0.0f;
    const float followed = flow_followed[i].w, others = followed - 1.0f;

    const float3 outside = external_steering(&grid, &rules, obstacles, attractors, predator_position, predator_velocity, p);
    const float2 u = rules.noise > 0.0f ? random_uniform((uint4)(as_uint(sorted_position[i].w), clock.zw, 1), clock.xy).xy : (float2)(0.0f);
    float3 heading = unit_or(v, (float3)(1.0f, 0.0f, 0.0f));
    float speed = rules.max_speed;
#if MODEL == REYNOLDS
    float3 a = -rules.separation * crowd;
    if (others > 0.0f) a += (rules.cohesion * draw + rules.alignment * (flow - v * followed)) / others;
    const float effort = sqrt(dot3(a, a));
    if (effort > rules.max_acceleration) a *= rules.max_acceleration / effort;
    const float3 wanted = v + (a + outside) * rules.dt;
    speed = at_most(at_least(sqrt(dot3(wanted, wanted)), rules.min_speed), rules.max_speed);
#elif MODEL == VICSEK
    // Gregoire and Chate's vectorial noise (Phys. Rev. Lett. 92, 2004) is an error in the mean.
    float3 wanted = flow / followed;
    if (VECTORIAL) wanted += (rules.noise * speed) * with_noise((float3)(1.0f, 0.0f, 0.0f), 2.0f * M_PI_F, u);
    wanted = unit_or(wanted, heading) * speed + outside * rules.dt;
#else
    const float3 sociable = (others > 0.0f ? unit_or(flow, nothing) : nothing) + unit_or(draw, nothing);
    const float3 wanted = unit_or(-crowd, unit_or(sociable, heading)) + outside / rules.scale;
#endif
    float3 aim = unit_or(wanted, heading);
    if (!VECTORIAL && rules.noise > 0.0f) aim = with_noise(aim, rules.noise, u);
    v = speed * (MODEL == COUZIN ? turned(heading, aim, rules.turn) : aim);

    const float3 before = p;
    p += v * rules.dt;
    for (int k = 0; k < OBSTACLES; k++) collider_bounce(obstacles + k, before, &p, &v);
    if (FLAT) p.y = v.y = 0.0f;
    confine(&grid, &rules, &p, &v);

    require(is_finite3(p) && dot3(wanted, wanted) < INFINITY, fault);
    position[i] = (float4)(p, sorted_position[i].w);
    velocity[i] = (float4)(v, others);
}

typedef struct {
    float speed[8], turn[8];
    uint prey[8];  // the id of the boid that each predator is after
} Pursuit;

// Adds the place of each predator's prey to `prey_position`, which has been cleared, if it is among these boids.
kernel void boids_find_prey(const Pursuit pursuit, global const Population *population, global const float4 *position, global float4 *prey_position) {
    const uint i = get_global_id(0);
    for (int k = 0; k < PREDATORS && i < population->live; k++)
        if (as_uint(position[i].w) == pursuit.prey[k]) prey_position[k] = (float4)(position[i].xyz, 0.0f);
}

kernel void boids_pursue(const Grid grid, const Rules rules, const Pursuit pursuit, global const Collider *obstacles,
                         global float4 *prey_position, global float4 *predator_position, global float4 *predator_velocity) {
    const uint k = get_global_id(0);
    if (k >= PREDATORS) return;
    const float3 before = predator_position[k].xyz, ahead = unit_or(predator_velocity[k].xyz, (float3)(1.0f, 0.0f, 0.0f));
    float3 v = pursuit.speed[k] * turned(ahead, unit_or(grid_offset(&grid, before, prey_position[k].xyz), ahead), pursuit.turn[k]);
    float3 p = before + v * rules.dt;
    for (int o = 0; o < OBSTACLES; o++) collider_bounce(obstacles + o, before, &p, &v);
    if (FLAT) p.y = v.y = 0.0f;
    confine(&grid, &rules, &p, &v);
    predator_position[k].xyz = p, predator_velocity[k].xyz = v, prey_position[k] = 0.0f;
}
