// Never launched. The host builds it to learn what work-groups the driver allows a cooperative kernel.
#include "lib/reduce.cl"

GROUP_KERNEL void group_probe(global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    reduce_put(partials, 0, partials[get_local_id(0)], false, scratch);
}
