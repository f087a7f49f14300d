// Listing the places that hold a body that is due, in order. With REORDERED, `order` says which body is at each.
#include "lib/scan.cl"
#include "nbody/due.cl"

#define IS_SELECTED(place) IS_DUE(REORDERED ? order[place] : (place))

GROUP_KERNEL void selection_count(DUE_ARGUMENTS, global const uint *order, uint count, global uint *starts) {
    local uint scratch[GROUP];
    uint mine = 0;
    FOR_MY_SHARE(place, count) mine += IS_SELECTED(place);
    const uint all = group_scan(mine, scratch).y;
    if (get_local_id(0) == 0) starts[get_group_id(0)] = all;
}

GROUP_KERNEL void selection_scan(global uint *starts, uint chunks, global uint *selected) {
    local uint scratch[GROUP];
    const uint all = scan_span(starts, (uint2)(0, chunks), scratch);
    if (get_local_id(0) == 0) *selected = all;
}

GROUP_KERNEL void selection_list(DUE_ARGUMENTS, global const uint *order, uint count, global const uint *starts, global uint *places) {
    local uint scratch[GROUP];
    const uint2 chunk = my_chunk(count);
    uint before = starts[get_group_id(0)];
    for (uint tile = chunk.x; tile < chunk.y; tile += GROUP) {
        const uint place = tile + get_local_id(0);
        const bool is_selected = place < chunk.y && IS_SELECTED(place);
        const uint2 ranks = group_scan(is_selected, scratch);
        if (is_selected) places[before + ranks.x] = place;
        before += ranks.y;
    }
}
