// The kernels that SPH needs, besides those of `lib/exchange.cl`, when a run is divided among ranks.
#include "lib/roles.cl"
#include "sph/water.cl"

// Marks each RUN of sorted boundary particles that will stay out of reach of every wall, even if the two come closer by
// `approach`. Other ranks need such particles only within the halo's short reach.
kernel void sph_mark_open_water(const Grid grid, global const uint *wall_starts, float approach, global const Population *present,
                                global const float4 *sorted, global const uchar *roles, uint runs, global uchar *is_open) {
    const uint run = get_global_id(0), first = run * RUN;
    if (run >= runs) return;
    is_open[run] = 0;
    // The particles that are lost come last.
    if (first + RUN > present->live || is_lost(sorted[first + RUN - 1].xyz)) return;
    if (!are_in_pass(roles, ROLE_BOUNDARY, first, RUN)) return;
    float3 low = sorted[first].xyz, high = low;
    for (uint i = first + 1; i < first + RUN; i++) low = fmin(low, sorted[i].xyz), high = fmax(high, sorted[i].xyz);
    for (GridWalk walk = grid_walk_round(&grid, low - approach, high + approach); walk.z < walk.along_z.count; grid_next_row(&walk)) {
        const uint4 walls = grid_runs(&grid, wall_starts, &walk);
        if (walls.x < walls.y || walls.z < walls.w) return;
    }
    is_open[run] = 1;
}

// Puts the upper halves of the ids in the grid's order, as `sph_forces` does the rest of the store.
kernel void sph_reorder_ids(global const uint *order, global const Population *present, global const uint *id_high, global uint *sorted) {
    const uint i = get_global_id(0);
    if (i < present->live) sorted[i] = id_high[order[i]];
}

// Makes the halo count for nothing in the loads on the walls, so that the ranks' loads add up to the whole.
kernel void sph_hide_halo(global const uchar *roles, global const Population *present, global float4 *velocity_volume, global float4 *stopped) {
    const uint i = get_global_id(0);
    if (i < present->live && roles[i] == ROLE_HALO) velocity_volume[i] = stopped[i] = 0.0f;
}

// Counts this rank's lost particles by the reason for their loss, and clears their `keep` flags.
kernel void sph_drop_lost(global const Population *present, global const float4 *position_id, global uint *keep, global uint *losses) {
    const uint i = get_global_id(0);
    if (i >= present->live || !keep[i] || !is_lost(position_id[i].xyz)) return;
    keep[i] = 0;
    atomic_inc(losses + fate_at(position_id[i].xyz));
}
