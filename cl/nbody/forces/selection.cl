// Listing the places that hold a body that is due, in order.
#include "lib/scan.cl"
#include "nbody/due.cl"

GROUP_KERNEL void selection_count(DUE_ARGUMENTS, uint count, global uint *starts) {
    local uint scratch[GROUP];
    uint mine = 0;
    FOR_MY_SHARE(place, count) mine += IS_DUE(place);
    const uint all = group_scan(mine, scratch).y;
    if (get_local_id(0) == 0) starts[get_group_id(0)] = all;
}

GROUP_KERNEL void selection_scan(global uint *starts, uint chunks, global uint *selected) {
    local uint scratch[GROUP];
    const uint all = scan_span(starts, (uint2)(0, chunks), scratch);
    if (get_local_id(0) == 0) *selected = all;
}

// Lists those of a `span` from `places[next]` on, and gives where they end. `order` says which body is at each place, unless it is null.
ALWAYS_INLINE uint list_span(DUE_ARGUMENTS, global const uint *order, uint2 span, uint next, global uint *places, local uint *scratch) {
    for (uint tile = span.x; tile < span.y; tile += GROUP) {
        const uint place = tile + get_local_id(0);
        const bool is_selected = place < span.y && IS_DUE(order ? order[place] : place);
        const uint2 ranks = group_scan(is_selected, scratch);
        if (is_selected) places[next + ranks.x] = place;
        next += ranks.y;
    }
    return next;
}

GROUP_KERNEL void selection_list(DUE_ARGUMENTS, uint count, global const uint *starts, global uint *places) {
    local uint scratch[GROUP];
    list_span(levels, due, 0, my_chunk(count), starts[get_group_id(0)], places, scratch);
}

// A work-group lists one window of the `order` in the same stretch of `places`, and fills what is left with NO_PLACE.
GROUP_KERNEL void selection_by_window(DUE_ARGUMENTS, global const uint *order, uint count, uint window, global uint *places) {
    local uint scratch[GROUP];
    const uint first = get_group_id(0) * window, end = min(first + window, count);
    const uint listed = list_span(levels, due, order, (uint2)(first, end), first, places, scratch);
    for (uint k = listed + get_local_id(0); k < end; k += GROUP) places[k] = NO_PLACE;
}
