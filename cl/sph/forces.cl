// The sums over neighbours. They read `point`, which is position and pressure, and `motion`, which
// is velocity and volume. The volume is relative to that of a fluid particle at rest.
#include "lib/grid.cl"
#include "sph/water.cl"

// Adami, Hu and Adams (J. Comput. Phys. 231, 2012), equations 22, 23 and 27: a wall particle takes
// the pressure of the fluid near it, carried hydrostatically, and the opposite of its velocity.
// `wall` is position and volume at rest.
kernel void sph_walls(const Grid grid, global const uint *restrict starts, const Water water,
                      global const float4 *restrict point, global const float4 *restrict motion,
                      global const float4 *restrict wall, uint walls, global float4 *restrict wall_point,
                      global float4 *restrict wall_motion) {
    const uint i = get_global_id(0);
    if (i >= walls) return;
    const float3 p = wall[i].xyz;
    float weight = 0.0f, pressure = 0.0f;
    float3 flow = 0.0f;
    FOR_EACH_CANDIDATE(j, &grid, starts, p) {
        const float4 other = point[j];
        const float3 d = other.xyz - p;
        const float r2 = dot3(d, d);
        if (r2 < water.reach2) {
            const float w = wendland(nearness(r2, &water));
            weight += w;
            pressure += w * (other.w - quick_divide(dot3(water.gravity.xyz, d), motion[j].w));
            if (NO_SLIP) flow += w * motion[j].xyz;
        }
    }
    // Walls do not pull, or water would hang from them.
    const float share = weight > 1e-30f ? 1.0f / weight : 0.0f;
    pressure = at_least(pressure * share, 0.0f);
    wall_point[i] = (float4)(p, pressure);
    wall_motion[i] = (float4)(-flow * share, pressure > 0.0f ? wall[i].w * swelling_at(pressure, water.gravity.w) : wall[i].w);
}

// A neighbour's push on a particle, for each unit of the particle's volume and of `f`, which is
// the neighbour's volume times the kernel's gradient. `slip` is their relative velocity.
static inline float3 push(float pressures, float3 d, float r2, float3 slip, bool viscous, const Water *water) {
    if (!viscous) return -pressures * d;
    // Monaghan's artificial viscosity acts only on pairs that approach; the laminar term is that of
    // Morris, Fox and Zhu (J. Comput. Phys. 136, 1997).
    const float closing = quick_divide(at_most(dot3(slip, d), 0.0f), r2 + 0.0025f * water->reach2);
    const float3 along = (water->artificial * closing - pressures) * d;
    return LAMINAR ? along + water->laminar * slip : along;
}

// Finds each particle's acceleration and rate of strain, and completes its sub-interval with them.
kernel void sph_forces(const Grid grid, global const uint *restrict starts, global const uint *restrict wall_starts,
                       const Water water, global const Timer *restrict timer,
                       global const float4 *restrict point, global const float4 *restrict motion,
                       global const float4 *restrict wall_point, global const float4 *restrict wall_motion,
                       global const float4 *restrict midway, global const uint *restrict id,
                       global float4 *restrict position, global float4 *restrict velocity,
                       global float4 *restrict rate, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= water.count) return;
    const float4 me = point[i];
    const float3 p = me.xyz, v = motion[i].xyz;
    const float volume = motion[i].w;
    position[i] = (float4)(p, as_float(id[i]));
    if (is_lost(me)) {
        velocity[i] = rate[i] = (float4)(0.0f);
        return;
    }

    float3 force = 0.0f, lean = 0.0f;
    float inflow = 0.0f, contrast = 0.0f;
    FOR_EACH_CANDIDATE(j, &grid, starts, p) {
        const float4 other = point[j];
        const float3 d = other.xyz - p;
        const float r2 = dot3(d, d);
        if (r2 < water.reach2) {
            const float4 its = motion[j];
            const float t = nearness(r2, &water), slope = t * t * t, f = slope * its.w;
            const float3 slip = its.xyz - v;
            force += f * push(me.w + other.w, d, r2, slip, true, &water);
            inflow -= f * dot3(slip, d);
            contrast += slope * (volume - its.w);
            lean += f * d;
        }
    }
    FOR_EACH_CANDIDATE(j, &grid, wall_starts, p) {
        const float4 other = wall_point[j];
        const float3 d = other.xyz - p;
        const float r2 = dot3(d, d);
        if (r2 < water.reach2) {
            const float4 its = wall_motion[j];
            const float t = nearness(r2, &water), f = t * t * t * its.w;
            force += f * push(me.w + other.w, d, r2, its.xyz - v, NO_SLIP, &water);
            inflow += f * dot3(v, d);
        }
    }

    // Fourtakas et al. (Comput. Fluids 190, 2019): only the part of the density's differences that
    // is not hydrostatic diffuses, so still water stays still.
    const float c = water.gravity.w;
    const float diffused = water.diffusion * (contrast / volume - dot3(water.gravity.xyz, lean) / (c * c));
    const float4 change = (float4)(water.gravity.xyz + water.gradient * volume * force,
                                   water.gradient * (inflow / volume + diffused));
    const float4 next = midway[i] + 0.5f * timer->dt * change;
    // A liquid that outruns its sound, or is squeezed by half, is no longer being simulated.
    require(dot3(next.xyz, next.xyz) < 4.0f * c * c && fabs(next.w) < 0.5f, fault);
    velocity[i] = next;
    rate[i] = change;
}
