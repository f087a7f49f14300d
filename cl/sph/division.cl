// What the water needs besides its exchange, where it is divided among ranks.
#include "lib/roles.cl"
#include "sph/water.cl"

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

// Counts the rank's own particles that are lost by their fates, and clears their flags.
kernel void sph_drop_lost(global const Population *present, global const float4 *position_id, global uint *keep, global uint *losses) {
    const uint i = get_global_id(0);
    if (i >= present->live || !keep[i] || !is_lost(position_id[i].xyz)) return;
    keep[i] = 0;
    atomic_inc(losses + fate_at(position_id[i].xyz));
}
