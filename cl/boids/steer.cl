// A sub-interval of a flock, by the rules of Reynolds (SIGGRAPH 1987), of Vicsek et al. (Phys. Rev.
// Lett. 75, 1995) or of Couzin et al. (J. Theor. Biol. 218, 2002).
#include "boids/flock.cl"
#include "lib/random.cl"
#include "lib/solids.cl"

kernel void boids_gather(const Grid grid, global const uint *order, uint count, global const float4 *position,
                         global const float4 *velocity, global float4 *sorted_position,
                         global float4 *sorted_velocity) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const float4 p = position[order[i]];
    // A search takes all of a run of cells to be in one periodic image.
    sorted_position[i] = (float4)(BOUNDARY == PERIODIC ? grid_image_in_table(&grid, p.xyz) : p.xyz, p.w);
    sorted_velocity[i] = velocity[order[i]];
}

// The acceleration that walls, obstacles, attractors and predators ask for. An attractor is its
// position and radius, then its strength.
static inline float3 external_steering(const Grid *grid, const Rules *rules, global const Solid *obstacles,
                                   global const float8 *attractors, global const Predator *predators, float3 p) {
    const float avoiding = 2.0f * rules->max_acceleration;
    float3 a = 0.0f;
#if BOUNDARY == WALLS && MODEL != VICSEK
    const float3 margin = fmin(rules->half_size.xyz, rules->half_size.w);
    a -= avoiding * sign(p) * fmax(fabs(p) - (rules->half_size.xyz - margin), 0.0f) / fmax(margin, FLT_MIN);
#endif
    for (int k = 0; k < OBSTACLES; k++) {
        const float4 surface = solid_surface(obstacles + k, p);
        a += surface.xyz * (avoiding * at_least(1.0f - surface.w / rules->half_size.w, 0.0f));
    }
    for (int k = 0; k < ATTRACTORS; k++) {
        const float3 d = grid_offset(grid, p, attractors[k].s012);
        const float r = sqrt(dot3(d, d)), beyond = r - attractors[k].s3;
        if (beyond > 0.0f) a += d * (attractors[k].s4 * beyond / (r * r));
    }
    for (int k = 0; k < PREDATORS; k++) {
        const float3 d = grid_offset(grid, predators[k].position.xyz, p);
        const float fright = at_least(1.0f - sqrt(dot3(d, d)) / predators[k].position.w, 0.0f);
        a += unit_or(d, (float3)(0.0f)) * (predators[k].velocity.w * fright);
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

#define ADD3(sum, weight, a, b, c) sum##x += (weight) * a, sum##y += (weight) * b, sum##z += (weight) * c

// `clock` is the seed, then the number of this sub-interval.
kernel void boids_steer(const Grid grid, global const uint *restrict starts, const Rules rules, uint4 clock,
                        global const Solid *obstacles, global const float8 *attractors, global const Predator *predators,
                        global const float4 *restrict sorted_position, global const float4 *restrict sorted_velocity,
                        global float4 *restrict position, global float4 *restrict velocity, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= rules.count) return;
    float3 p = sorted_position[i].xyz, v = sorted_velocity[i].xyz;
    const float view = rules.view * dot3(v, v), margin = -2.0f * fabs(view) * TINY, inverse_personal2 = 1.0f / rules.personal2;

    // The boid meets itself too. It is at no distance, so it adds only to `followed` and to `flow`.
    Lanes followed = 0.0f, crowd_x = 0.0f, crowd_y = 0.0f, crowd_z = 0.0f;
    Lanes flow_x = 0.0f, flow_y = 0.0f, flow_z = 0.0f, draw_x = 0.0f, draw_y = 0.0f, draw_z = 0.0f;
    FOR_EACH_NEIGHBOUR(j, p)
        const Lanes ahead = dx * v.x + dy * v.y + dz * v.z, none = 0.0f;
#if MODEL == COUZIN
        const Lanes inverse = lanes_rsqrt(r2);
        ADD3(crowd_, r2 < rules.personal2 ? near * inverse : none, dx, dy, dz);
#endif
        LOAD(sorted_velocity, j, vx, vy, vz, its_count);
        // The test of the angle, squared with its sign kept, needs no root.
        const Lanes seen = MODEL == VICSEK ? near : ahead * lanes_abs(ahead) - view * r2 >= margin ? near : none;
#if MODEL == COUZIN
        const Lanes follows = r2 < rules.orientation2 ? seen : none;
        ADD3(draw_, (seen - follows) * inverse, dx, dy, dz);
#else
        const Lanes follows = seen;
#endif
#if MODEL == REYNOLDS
        ADD3(crowd_, seen * lanes_above_zero(lanes_divide(1.0f, r2) - inverse_personal2), dx, dy, dz);
        ADD3(draw_, seen, dx, dy, dz);
#endif
        followed += follows;
        ADD3(flow_, follows, vx, vy, vz);
    END_NEIGHBOURS
    const float3 crowd = TOTAL3(crowd_), flow = TOTAL3(flow_), draw = TOTAL3(draw_), nothing = 0.0f;
    const float others = total(followed) - 1.0f;

    const float3 outside = external_steering(&grid, &rules, obstacles, attractors, predators, p);
    const float2 u = rules.noise > 0.0f ? random_uniform((uint4)(as_uint(sorted_position[i].w), clock.zw, 1), clock.xy).xy : (float2)(0.0f);
    float3 heading = unit_or(v, (float3)(1.0f, 0.0f, 0.0f));
    float speed = rules.max_speed;
#if MODEL == REYNOLDS
    float3 a = -rules.separation * crowd;
    if (others > 0.0f) a += (rules.cohesion * draw + rules.alignment * (flow - v * total(followed))) / others;
    const float effort = sqrt(dot3(a, a));
    if (effort > rules.max_acceleration) a *= rules.max_acceleration / effort;
    const float3 wanted = v + (a + outside) * rules.dt;
    speed = at_most(at_least(sqrt(dot3(wanted, wanted)), rules.min_speed), rules.max_speed);
#elif MODEL == VICSEK
    // Gregoire and Chate's vectorial noise (Phys. Rev. Lett. 92, 2004) is an error in the mean.
    float3 wanted = flow / total(followed);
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
    for (int k = 0; k < OBSTACLES; k++) solid_bounce(obstacles + k, before, &p, &v);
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

// Each predator is moved by the item of the boid that it is after.
kernel void boids_pursue(const Grid grid, const Rules rules, const Pursuit pursuit, global const Solid *obstacles,
                       global const float4 *position, global Predator *predators) {
    const uint i = get_global_id(0);
    if (i >= rules.count) return;
    for (int k = 0; k < PREDATORS; k++) {
        if (as_uint(position[i].w) != pursuit.prey[k]) continue;
        const float3 before = predators[k].position.xyz, ahead = unit_or(predators[k].velocity.xyz, (float3)(1.0f, 0.0f, 0.0f));
        float3 v = pursuit.speed[k] * turned(ahead, unit_or(grid_offset(&grid, before, position[i].xyz), ahead), pursuit.turn[k]);
        float3 p = before + v * rules.dt;
        for (int o = 0; o < OBSTACLES; o++) solid_bounce(obstacles + o, before, &p, &v);
        if (FLAT) p.y = v.y = 0.0f;
        confine(&grid, &rules, &p, &v);
        predators[k].position.xyz = p;
        predators[k].velocity.xyz = v;
    }
}
