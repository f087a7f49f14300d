// Finding neighbours among particles that are sorted by cell, with x varying fastest.
//
// The table of cells repeats through all of space, so a particle outside the domain shares a cell
// with distant ones and costs only a few more distance tests. A row of cells is one contiguous run
// of particles. Cells are narrow in x, so each row is cut to the chord of the search sphere.

typedef struct {
    float4 origin;          // w: the search radius
    float4 density;         // cells per unit length
    float4 width;           // of a cell; w: the exact search radius, squared
    float4 period;          // 0 along axes that are not periodic
    float4 inverse_period;  // likewise
    int4 cells;             // w: their product
} Grid;

// A position in units of cells. The limit keeps rounding below a cell; it only moves far particles
// closer together, so none is missed.
static inline float grid_limit(float x) { return at_most(at_least(x, -0x1p18f), 0x1p18f); }
static inline float3 grid_place(const Grid *grid, float3 p) {
    const float3 at = (p - grid->origin.xyz) * grid->density.xyz;
    return (float3)(grid_limit(at.x), grid_limit(at.y), grid_limit(at.z));
}

static inline int grid_floor(float x) { return (int)x - ((float)(int)x > x); }

static inline int grid_wrap(int cell, int cells) {
    if ((uint)cell < (uint)cells) return cell;
    const int rest = cell % cells;
    return rest < 0 ? rest + cells : rest;
}

// A particle with this x gets the extra cell that no search visits. Its square is still finite.
#define GRID_NOWHERE 0x1p60f

// Whether a search about p means anything.
static inline bool grid_is_findable(float3 p) { return dot3(p, p) < GRID_NOWHERE * GRID_NOWHERE; }

// The cell that holds p.
static inline uint grid_key(const Grid *grid, float3 p) {
    if (!(fabs(p.x) < GRID_NOWHERE)) return grid->cells.w;
    const float3 at = grid_place(grid, p);
    const int x = grid_wrap(grid_floor(at.x), grid->cells.x);
    const int y = grid_wrap(grid_floor(at.y), grid->cells.y);
    const int z = grid_wrap(grid_floor(at.z), grid->cells.z);
    return (z * grid->cells.y + y) * grid->cells.x + x;
}

// The whole periods in an offset along one axis, and the offset's nearest periodic image. Adding and
// taking away 1.5 * 2^23 rounds to a whole number, at less cost than `rint`.
#define GRID_PERIODS(d, grid, axis) (((d) * (grid)->inverse_period.axis + 12582912.0f) - 12582912.0f)
#define GRID_NEAREST(d, grid, axis) ((d) - (grid)->period.axis * GRID_PERIODS(d, grid, axis))

// The vector from one particle to the nearest periodic image of another.
static inline float3 grid_offset(const Grid *grid, float3 from, float3 to) { return GRID_NEAREST(to - from, grid, xyz); }

// The rows that a search covers along y or z.
typedef struct {
    int first, count;
    float to_first;  // from the search's middle to that of the first row, in cells
    float reach;     // half a cell, half the box and rounding's worst; endless where the rows go all the way round
} GridRows;

static inline float grid_slack(float at, int cells) { return (fabs(at) + cells) * 0x1p-20f; }

static inline GridRows grid_rows(float at, float half_size, float radius, int cells) {
    const float slack = half_size + grid_slack(at, cells);
    const int low = grid_floor(at - at_most(radius + slack, cells));
    const int count = grid_floor(at + at_most(radius + slack, cells)) - low + 1;
    const GridRows rows = {grid_wrap(low, cells), count < cells ? count : cells, low + 0.5f - at,
                           count > cells ? INFINITY : 0.5f + slack};
    return rows;
}

typedef struct {
    GridRows along_y, along_z;
    int y, z;
    float x, x_slack;  // x is in cells, within the table
} GridWalk;

// The walk for everything within the radius of a box, whose middle and half size are in cells.
static inline GridWalk grid_walk_at(const Grid *grid, float3 at, float3 half_size) {
    const float3 radius = grid->origin.w * grid->density.xyz;
    const int x = grid_floor(at.x);
    const GridWalk walk = {grid_rows(at.y, half_size.y, radius.y, grid->cells.y), grid_rows(at.z, half_size.z, radius.z, grid->cells.z),
                           0, 0, at.x - (x - grid_wrap(x, grid->cells.x)), half_size.x + grid_slack(at.x, grid->cells.x)};
    return walk;
}

static inline GridWalk grid_walk(const Grid *grid, float3 p) { return grid_walk_at(grid, grid_place(grid, p), (float3)(-0.0f)); }

static inline GridWalk grid_walk_round(const Grid *grid, float3 low, float3 high) {
    const float3 from = grid_place(grid, low), to = grid_place(grid, high);
    return grid_walk_at(grid, 0.5f * (from + to), 0.5f * (to - from));
}

static inline void grid_next_row(GridWalk *walk) {
    if (++walk->y == walk->along_y.count) {
        walk->y = 0;
        walk->z++;
    }
}

// Whether any of the walk's rows may run off an end of the table.
static inline bool grid_may_wrap(const Grid *grid, const GridWalk *walk) {
    const float reach = 1.001f * (grid->origin.w * grid->density.x + walk->x_slack);
    return !(walk->x - reach > 0.0f && walk->x + reach < grid->cells.x);
}

// The candidates in the walk's current row: from x to y and, if the row wraps, from z to w.
static inline uint4 grid_runs(const Grid *grid, global const uint *starts, const GridWalk *walk) {
    const float gap_y = at_least(fabs(walk->along_y.to_first + walk->y) - walk->along_y.reach, 0.0f) * grid->width.y;
    const float gap_z = at_least(fabs(walk->along_z.to_first + walk->z) - walk->along_z.reach, 0.0f) * grid->width.z;
    const float chord2 = grid->origin.w * grid->origin.w - gap_y * gap_y - gap_z * gap_z;
    if (chord2 <= 0.0f) return (uint4)(0);

    const int4 cells = grid->cells;
    const int y = walk->along_y.first + walk->y, z = walk->along_z.first + walk->z;
    global const uint *row = starts + ((z < cells.z ? z : z - cells.z) * cells.y + (y < cells.y ? y : y - cells.y)) * cells.x;
    const float reach = at_most(chord2 * quick_rsqrt(chord2) * grid->density.x + walk->x_slack, cells.x);
    const int low = grid_floor(walk->x - reach), end = grid_floor(walk->x + reach) + 1;
    if (low >= 0 && end <= cells.x) return (uint4)(row[low], row[end], 0, 0);
    if (end - low >= cells.x) return (uint4)(row[0], row[cells.x], 0, 0);
    return low < 0 ? (uint4)(row[0], row[end], row[low + cells.x], row[cells.x])
                   : (uint4)(row[low], row[cells.x], row[0], row[end - cells.x]);
}

// Runs a statement for each run of particles, from run.x to run.y, that may be within the radius of p.
#define FOR_EACH_RUN(run, grid, starts, p)                                                      \
    for (GridWalk walk = grid_walk(grid, p); walk.z < walk.along_z.count; grid_next_row(&walk)) \
        for (uint4 run = grid_runs(grid, starts, &walk); (run.y | run.w) != 0; run = (uint4)(run.zw, 0, 0))

// Runs a statement once for each particle j that may be within the radius of p, p's own included.
// The caller tests the distance. The order is fixed, so sums are reproducible.
#define FOR_EACH_CANDIDATE(j, grid, starts, p) FOR_EACH_RUN(run, grid, starts, p) for (uint j = run.x; j < run.y; j++)
