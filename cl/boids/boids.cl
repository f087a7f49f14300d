// Flocks, by the rules of Reynolds (SIGGRAPH 1987) or of Vicsek et al. (Phys. Rev. Lett. 75, 1995).
// Positions are relative to the middle of the domain.
// position.w holds the bits of the boid's id, and velocity.w its last count of neighbours.
#include "lib/canvas.cl"
#include "lib/grid.cl"
#include "lib/random.cl"
#include "lib/reduce.cl"

// The values of BOUNDARY.
#define PERIODIC 0
#define WALLS 1

typedef struct {
    float4 half_size;  // w: the distance at which walls begin to repel
    float radius2, inverse_separation2;
    float view;  // c |c|, where c is the cosine of half the field of view
    float separation, alignment, cohesion;
    float min_speed, max_speed, max_acceleration;
    float dt;
    float noise;
    uint count;
} Rules;

kernel void boids_gather(global const uint *order, uint count, global const float4 *position,
                         global const float4 *velocity, global float4 *sorted_position,
                         global float4 *sorted_velocity) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    sorted_position[i] = position[order[i]];
    sorted_velocity[i] = velocity[order[i]];
}

// How deep a boid is in the walls' margins, from -1 to 1 along each axis.
static inline float3 in_margin(float3 p, const Rules *rules) {
    const float3 margin = fmin(rules->half_size.xyz, rules->half_size.w);
    return sign(p) * fmax(fabs(p) - (rules->half_size.xyz - margin), 0.0f) / fmax(margin, FLT_MIN);
}

// The sum of the neighbours' velocities and the boid's own, as a heading, turned by noise: within an
// arc in 2-D, and within a cone in 3-D. `u` is uniform.
static inline float3 vicsek_heading(float3 sum, float noise, float2 u) {
    const float3 ahead = dot3(sum, sum) > 0.0f ? sum * rsqrt(dot3(sum, sum)) : (float3)(1.0f, 0.0f, 0.0f);
    if (FLAT) {
        const float turn = noise * (u.x - 0.5f);
        return cos(turn) * ahead + sin(turn) * (float3)(-ahead.z, 0.0f, ahead.x);
    }
    const float3 across = normalize(cross(fabs(ahead.y) < 0.9f ? (float3)(0.0f, 1.0f, 0.0f) : (float3)(0.0f, 0.0f, 1.0f), ahead));
    const float quarter = sin(0.25f * noise), dip = 2.0f * u.x * quarter * quarter;
    return (1.0f - dip) * ahead + sqrt(dip * (2.0f - dip)) * (cospi(2.0f * u.y) * across + sinpi(2.0f * u.y) * cross(ahead, across));
}

// `clock` is the seed, then the number of this sub-interval.
kernel void boids_steer(const Grid grid, global const uint *restrict starts, const Rules rules, uint4 clock,
                        global const float4 *restrict sorted_position, global const float4 *restrict sorted_velocity,
                        global float4 *restrict position, global float4 *restrict velocity, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= rules.count) return;
    float3 p = sorted_position[i].xyz, v = sorted_velocity[i].xyz;
    const float view = rules.view * dot3(v, v);

    float3 offsets = 0.0f, velocities = 0.0f, crowding = 0.0f;
    float neighbours = 0.0f, seen = 0.0f;
    FOR_EACH_CANDIDATE(j, &grid, starts, p) {
#if BOUNDARY == PERIODIC
        const float3 d = grid_offset(&grid, p, sorted_position[j].xyz);
#else
        const float3 d = sorted_position[j].xyz - p;
#endif
        const float r2 = dot3(d, d), ahead = dot3(d, v);
        if (r2 < rules.radius2 && j != i) {
            // The test of the angle, squared with its sign kept, needs no root.
            const float sees = VICSEK || ahead * fabs(ahead) >= view * r2 ? 1.0f : 0.0f;
            const float push = quick_divide(1.0f, at_least(r2, 1e-12f * rules.radius2)) - rules.inverse_separation2;
            neighbours += 1.0f;
            seen += sees;
            offsets += d * sees;
            velocities += sorted_velocity[j].xyz * sees;
            crowding += d * (sees * at_least(push, 0.0f));
        }
    }

#if VICSEK
    const float2 u = random_uniform((uint4)(as_uint(sorted_position[i].w), clock.zw, 1), clock.xy).xy;
    const float effort = dot3(v + velocities, v + velocities);
    v = rules.max_speed * vicsek_heading(v + velocities, rules.noise, u);
#else
    float3 a = -rules.separation * crowding;
    if (seen > 0.0f) a += (rules.cohesion * offsets + rules.alignment * (velocities - v * seen)) / seen;
    const float effort = sqrt(dot3(a, a));
    if (effort > rules.max_acceleration) a *= rules.max_acceleration / effort;
#if BOUNDARY == WALLS
    a -= 2.0f * rules.max_acceleration * in_margin(p, &rules);
#endif
    v += a * rules.dt;
    const float speed = sqrt(dot3(v, v));
    v = speed > 0.0f ? v * (at_most(at_least(speed, rules.min_speed), rules.max_speed) / speed)
                     : (float3)(rules.min_speed, 0.0f, 0.0f);
#endif
    p += v * rules.dt;
#if BOUNDARY == PERIODIC
    p = grid_offset(&grid, (float3)(0.0f), p);
#elif BOUNDARY == WALLS
    const float3 wall = rules.half_size.xyz;
    v = select(v, -sign(p) * fabs(v), fabs(p) > wall);
    p = clamp(p, -wall, wall);
#endif

    require(is_finite3(p) && is_finite3(v) && effort < INFINITY, fault);
    position[i] = (float4)(p, sorted_position[i].w);
    velocity[i] = (float4)(v, neighbours);
}

// The count that `boids_steer` leaves is one sub-interval old, so diagnostics make their own.
kernel void boids_count(const Grid grid, global const uint *starts, const Rules rules,
                        global const float4 *sorted_position, global float *neighbours) {
    const uint i = get_global_id(0);
    if (i >= rules.count) return;
    const float3 p = sorted_position[i].xyz;
    float count = 0.0f;
    FOR_EACH_CANDIDATE(j, &grid, starts, p) {
        const float3 d = grid_offset(&grid, p, sorted_position[j].xyz);
        count += dot3(d, d) < rules.radius2 && j != i ? 1.0f : 0.0f;
    }
    neighbours[i] = count;
}

kernel void boids_paint(CANVAS_ARGUMENTS, global const float4 *position, global const float4 *velocity) {
    const uint i = get_global_id(0);
    if (i >= brush.count) return;
    const float4 v = velocity[i];
    const float value = brush.quantity == 0   ? degrees(atan2(FLAT ? v.z : v.y, v.x))
                        : brush.quantity == 1 ? sqrt(dot3(v.xyz, v.xyz))
                                              : v.w;
    paint(CANVAS, i, position[i].xyz, value, 1.0f, 1.0f);
}

GROUP_KERNEL void boids_measure(global const float4 *velocity, global const float *neighbours, uint count,
                                global Tally *partials) {
    local Tally scratch[GROUP];
    Tally sums[5] = {NO_SUM, NO_SUM, NO_SUM, NO_SUM, NO_SUM};
    FOR_MY_SHARE(i, count) {
        const float speed = length(velocity[i].xyz);
        const float3 heading = speed > 0.0f ? velocity[i].xyz / speed : (float3)(0.0f);
        const float terms[5] = {heading.x, heading.y, heading.z, speed, neighbours[i]};
        for (int c = 0; c < 5; c++) sums[c] = tally_add(sums[c], terms[c]);
    }
    for (int c = 0; c < 5; c++) reduce_put(partials, c, sums[c], false, scratch);
}
