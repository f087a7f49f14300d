// Lays bare what a search by clusters finds, for `motes doctor` to check.
#include "lib/cluster.cl"

// For each particle in the grid's order: how many are within the radius, and the sum of their w.
CLUSTER_KERNEL void probe_clusters(const Grid grid, global const uint *starts, global const float4 *sorted, uint count,
                                   float radius2, global float2 *found) {
    DECLARE_CLUSTER(cluster, count);
    Lanes neighbours = 0.0f, weight = 0.0f;
    FOR_EACH_PAIR(other, cluster, sorted, &grid, starts, sorted, sorted) {
        const Lanes near = lanes_dot(other.offset, other.offset) < radius2 ? other.served : (Lanes)(0.0f);
        neighbours += near, weight += near * other.value.w;
    }
    neighbours = cluster_total(cluster, neighbours), weight = cluster_total(cluster, weight);
    FOR_MY_MEMBERS(k, cluster) found[cluster.first + k] = (float2)(lane_of(neighbours, k), lane_of(weight, k));
}
