// The long-range part of gravity in a box, by smooth particle-mesh Ewald (Essmann et al., J. Chem. Phys. 103, 1995).
//
// Mass is spread over the cells with B-splines of order six, in whole numbers so that the order of the additions cannot
// matter. The cells' Hartley transform is multiplied by the cloud's Green function and transformed back, in place.
// Each body takes the potential and its gradient with the same splines.
//
// Where ranks share the mesh, each has a slab of its planes, with the bodies that are in that slab.
#include "nbody/box.cl"
#include "nbody/due.cl"

typedef struct {
    uint first, planes;       // that this rank holds, which include those that its bodies' splines reach
    uint own_first, own;      // those among them that no other rank owns
    uint first_row, rows;     // along y, that it holds of every plane while the transform is along z
} Slab;

#define WIDE 6
// z counts from the slab's first plane.
#define CELL(x, y, z) ((((z) & (MESH - 1)) * MESH + ((y) & (MESH - 1))) * MESH + ((x) & (MESH - 1)))

kernel void mesh_wrap(global Real4 *position_mass, uint count) {
    const uint i = get_global_id(0);
    if (i < count) position_mass[i] = (Real4)(wrapped(position_mass[i].xyz), position_mass[i].w);
}

kernel void mesh_clear(Slab slab, global uint4 *cells) {
    if (get_global_id(0) < slab.planes * (MESH * MESH / 4)) cells[get_global_id(0)] = 0;
}

// The cells that a body touches, from `first` along each axis, with the spline and its slope at each.
typedef struct {
    int3 first;
    float3 weights[WIDE], slopes[WIDE];
} Stencil;

static inline int3 cell_below(Real3 p) { return convert_int3(floor(p * (MESH / SIDE))); }

static inline __attribute__((always_inline)) void find_stencil(Stencil *stencil, Real3 p, uint first_plane) {
    const int3 cell = cell_below(p);
    const float3 t = convert_float3(p * (MESH / SIDE) - to_real3(cell));
    float3 *w = stencil->weights;
    stencil->first = cell - (WIDE / 2 - 1) - (int3)(0, 0, first_plane), w[0] = 1.0f;
#pragma unroll
    for (int order = 2; order <= WIDE; order++) {
        w[order - 1] = 0.0f;
#pragma unroll
        for (int k = WIDE - 1; k >= 0; k--) {
            if (k >= order) continue;
            const float3 before = k > 0 ? w[k > 0 ? k - 1 : 0] : (float3)(0.0f);
            stencil->slopes[k] = before - w[k];
            w[k] = ((t + (float)(order - 1 - k)) * before + ((float)(k + 1) - t) * w[k]) * (1.0f / (order - 1));
        }
    }
}

// All the mass together is under 2^31 of these.
#define COARSE_UNIT 16.0f

// Adds up roughly the mass that lies in each cell.
kernel void mesh_add_roughly(Slab slab, global const Real4 *position_mass, uint count, global uint *cells) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    const int3 cell = cell_below(position_mass[i].xyz);
    atomic_add(cells + CELL(cell.x, cell.y, cell.z - slab.first), (uint)((float)position_mass[i].w / COARSE_UNIT) + 1);
}

// Finds the most in any cell, and clears them all. The splines give no cell four times that.
kernel void mesh_find_peak(Slab slab, global uint4 *cells, global uint *peak) {
    const uint first = get_global_id(0) * (MESH / 4);
    if (first >= slab.planes * (MESH * MESH / 4)) return;
    uint4 most = 0;
    for (uint k = first; k < first + MESH / 4; k++) most = max(most, cells[k]), cells[k] = 0;
    atomic_max(peak, max(max(most.x, most.y), max(most.z, most.w)));
}

kernel void mesh_clear_peak(global uint *peak) {
    if (get_global_id(0) == 0) *peak = 1;
}

static inline float counts_per_mass(global const uint *peak) { return 0x1p30f / COARSE_UNIT / *peak; }

#if FOR_CPU
// Each item adds to its own slab of planes, so it needs no atomic operation.
GROUP_KERNEL void mesh_deposit(Slab slab, global const Real4 *restrict position_mass, uint count, global const uint *peak, global uint *restrict cells) {
    const int low = get_group_id(0) * slab.planes / get_num_groups(0), planes = (get_group_id(0) + 1) * slab.planes / get_num_groups(0) - low;
    const float per_mass = counts_per_mass(peak);
    for (uint i = 0; i < count; i++) {
        const int last = (int)((position_mass[i].z + SIDE) * (MESH / SIDE)) + WIDE / 2 - slab.first;
        if (((last + 1 - low) & (MESH - 1)) > planes + WIDE) continue;
        Stencil it;
        find_stencil(&it, position_mass[i].xyz, slab.first);
        const float3 *w = it.weights;
        const float8 row = per_mass * (float)position_mass[i].w * (float8)(w[0].x, w[1].x, w[2].x, w[3].x, w[4].x, w[5].x, 0.0f, 0.0f);
        for (int z = 0; z < WIDE; z++)
            for (int y = 0; y < (((it.first.z + z - low) & (MESH - 1)) < planes ? WIDE : 0); y++) {
                const union { int8 all; uint each[8]; } added = {convert_int8(row * (w[y].y * w[z].z) + 0.5f)};
                global uint *line = cells + CELL(0, it.first.y + y, it.first.z + z);
                const int from = it.first.x & (MESH - 1);
                if (from <= MESH - 8) vstore8(vload8(0, line + from) + as_uint8(added.all), 0, line + from);
                else for (int x = 0; x < WIDE; x++) line[(from + x) & (MESH - 1)] += added.each[x];
            }
    }
}
#else
// A body has an item for each of its cells along x, so that neighbouring items add to neighbouring words.
kernel void mesh_deposit(Slab slab, global const Real4 *restrict position_mass, uint count, global const uint *peak, global uint *restrict cells) {
    const uint i = get_global_id(0) / WIDE, x = get_global_id(0) % WIDE;
    if (i >= count) return;
    Stencil it;
    find_stencil(&it, position_mass[i].xyz, slab.first);
    const float3 *w = it.weights;
    const float own = x == 0 ? w[0].x : x == 1 ? w[1].x : x == 2 ? w[2].x : x == 3 ? w[3].x : x == 4 ? w[4].x : w[5].x;
    const float row = counts_per_mass(peak) * (float)position_mass[i].w * own;
#pragma unroll
    for (int z = 0; z < WIDE; z++)
#pragma unroll
        for (int y = 0; y < WIDE; y++) atomic_add(cells + CELL(it.first.x + x, it.first.y + y, it.first.z + z), (uint)(row * (w[y].y * w[z].z) + 0.5f));
}
#endif

// Turns each cell's count into its mass, less the `mean`.
kernel void mesh_weigh(Slab slab, global uint4 *cells, global const uint *peak, float mean) {
    const uint k = get_global_id(0), plane = k / (MESH * MESH / 4);
    const bool is_own = ((slab.first + plane - slab.own_first) & (MESH - 1)) < slab.own;
    if (plane < slab.planes) cells[k] = as_uint4(convert_float4(cells[k]) / counts_per_mass(peak) - (is_own ? mean : 0.0f));
}

// `green` is the cloud's transform times k^2, at `per_wave` points for each wave across the box. `windows` is
// 1 over the square of the splines' transform, for each number of waves along an axis.
kernel void mesh_convolve(Slab slab, global float4 *cells, global const float *green, float per_wave, global const float *windows) {
    const uint k = get_global_id(0);
    const uint rows = DIVIDED ? slab.rows : MESH;
    if (k >= rows * (MESH * MESH / 4)) return;
    const uint y = slab.first_row + k / (MESH / 4) % rows, z = k / (MESH / 4) / rows, ny = min(y, MESH - y), nz = min(z, MESH - z);
    float factors[4];
#pragma unroll
    for (uint lane = 0; lane < 4; lane++) {
        const uint x = 4 * (k % (MESH / 4)) + lane, nx = min(x, MESH - x), n2 = nx * nx + ny * ny + nz * nz;
        const float at = sqrt((float)n2) * per_wave;
        const uint below = at;
        const float radial = green[below] + (at - below) * (green[below + 1] - green[below]);
        factors[lane] = n2 > 0 ? radial * windows[nx] * windows[ny] * windows[nz] / n2 : 0.0f;
    }
    cells[k] *= (float4)(factors[0], factors[1], factors[2], factors[3]);
}

// `own_cloud` is the potential of a body's own cloud over its mass, and `background` makes the mean potential 0.
// `long_range` may be `position_mass`.
kernel void mesh_interpolate(Slab slab, global const Real4 *position_mass, uint count, global const float *restrict cells, Real g,
                             float own_cloud, float background, global Real4 *long_range) {
    const uint i = get_global_id(0);
    if (i >= count) return;
    Stencil it;
    find_stencil(&it, position_mass[i].xyz, slab.first);
    // The potential is taken from that in the middle, since its slope may be far less than it.
    const float middle = cells[CELL(it.first.x + 2, it.first.y + 2, it.first.z + 2)];
    float4 sum = 0.0f;
#if FOR_CPU
    const float3 *w = it.weights, *s = it.slopes;
    const int from = it.first.x & (MESH - 1);
    float8 along_x = 0.0f, along_y = 0.0f, along_z = 0.0f;
    for (int z = 0; z < WIDE; z++)
        for (int y = 0; y < WIDE; y++) {
            global const float *line = cells + CELL(0, it.first.y + y, it.first.z + z);
#define AT(x) line[(from + x) & (MESH - 1)]
            const float8 row = (from <= MESH - 8 ? vload8(0, line + from) : (float8)(AT(0), AT(1), AT(2), AT(3), AT(4), AT(5), 0.0f, 0.0f)) - middle;
            along_x += row * (w[y].y * w[z].z), along_y += row * (s[y].y * w[z].z), along_z += row * (w[y].y * s[z].z);
        }
#define ALONG_X(k) (float4)(along_x.s##k * s[k].x, along_y.s##k * w[k].x, along_z.s##k * w[k].x, along_x.s##k * w[k].x)
    sum = ALONG_X(0) + ALONG_X(1) + ALONG_X(2) + ALONG_X(3) + ALONG_X(4) + ALONG_X(5);
#else
#pragma unroll
    for (int z = 0; z < WIDE; z++)
#pragma unroll
        for (int y = 0; y < WIDE; y++) {
            float value = 0.0f, slope = 0.0f;
#pragma unroll
            for (int x = 0; x < WIDE; x++) {
                const float here = cells[CELL(it.first.x + x, it.first.y + y, it.first.z + z)] - middle;
                value += here * it.weights[x].x, slope += here * it.slopes[x].x;
            }
            const float both = it.weights[y].y * it.weights[z].z;
            sum += (float4)(slope * both, value * (it.slopes[y].y * it.weights[z].z), value * (it.weights[y].y * it.slopes[z].z), value * both);
        }
#endif
    long_range[i] = g * (Real4)(to_real3(sum.xyz * (MESH / SIDE)), own_cloud * position_mass[i].w + background - middle - sum.w);
}

kernel void mesh_add(global const Real4 *long_range, uint count, DUE_ARGUMENTS, global Real4 *field) {
    const uint i = get_global_id(0);
    if (i < count && IS_DUE(i)) field[i] += long_range[i] * (POTENTIAL ? (Real4)(0, 0, 0, 1) : (Real4)(1));
}
