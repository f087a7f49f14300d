// Where each body will be along the ranks' curve when its force is next found, which is after a leapfrog's drift of `lead`.
#include "nbody/curve.cl"

kernel void migration_places(global const Real4 *position_mass, global const Real4 *velocity, global const Real4 *field, uint count,
                             Real lead, global float4 *places) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const Real3 p = position_mass[i].xyz + lead * (velocity[i].xyz + lead / 2 * field[i].xyz);
    places[i] = (float4)(squeezed(convert_float3(PERIODIC ? wrapped(p) : p)), 0.0f);
}
