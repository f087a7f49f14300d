// What is read from a custom scene's buffers: points and what joins them, an image or a volume, and sums.
#include "lib/canvas.cl"
#include "lib/reduce.cl"

// The values of `source`.
#define OWN_COLORS 0
#define SPEED 1
#define VALUES 2

static inline float3 upright(float3 v) { return Y_IS_UP ? (float3)(v.x, -v.z, v.y) : v; }

kernel void custom_paint(CANVAS_ARGUMENTS, global const float4 *position, global const float4 *velocity,
                         global const float4 *color, global const float *values, uint source,
                         global const float *sizes, uint has_sizes, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= painting.count) return;
    const float3 p = position[i].xyz, v = velocity[i].xyz;
    require(is_finite3(p) && is_finite3(v), fault);
    const float value = source == VALUES ? values[i] : source == SPEED ? sqrt(dot3(v, v)) : NAN;
    paint(CANVAS, i, upright(p), upright(v), value, color[i].w > 0.0f ? has_sizes ? sizes[i] : 1.0f : 0.0f, color[i].w);
    if (source == OWN_COLORS) tint(marks, i, color[i].xyz);
}

// Lists the corners of each line or triangle. One with a corner that is no particle, such as the -1 that
// breaks a strip, shrinks to a point. `sizes` are their number, the corners of each, the indices from
// one to the next, and the number of particles.
kernel void custom_join(global const uint *indices, uint4 sizes, global uint *corners) {
    const size_t i = get_global_id(0);
    if (i >= sizes.x) return;
    bool is_whole = true;
    for (uint k = 0; k < sizes.y; k++) is_whole &= indices[i * sizes.z + k] < sizes.w;
    for (uint k = 0; k < sizes.y; k++) corners[i * sizes.y + k] = is_whole ? indices[i * sizes.z + k] : 0;
}

// The last of each cell's `lanes` is its extinction. Its colour is that of `shades`: the first three of
// four lanes, or the palette's for one.
kernel void custom_volume(CANVAS_ARGUMENTS, global const float *cells, uint lanes, global const float *shades,
                          uint shade_lanes, uint slice, global half *voxels, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= painting.count) return;
    const float extinction = cells[(size_t)i * lanes + lanes - 1], along = shades[i] * painting.gain + painting.bias;
    const float3 srgb = shade_lanes == 4 ? vload4(i, shades).xyz : convert_float3(palette[byte_of(along)].xyz) / 255.0f;
    require(is_finite3(srgb * extinction), fault);
    keep_sample(CANVAS, i, (float4)(NAN, NAN, NAN, shade_lanes == 1 && extinction > 0.0f ? along : NAN));
    // With y up, the grid's third axis points towards the camera.
    const uint place = Y_IS_UP ? painting.count - (i / slice + 1) * slice + i % slice : i;
    vstore_half4(fmin((float4)(srgb * srgb, 1.0f) * at_most(at_least(extinction / painting.placement.w, 0.0f), 2e4f), 6e4f), place, voxels);
}

// The image's `lanes` are 1 for a scalar field, 4 for float colours, and 0 for byte colours.
kernel void custom_image(CANVAS_ARGUMENTS, global const float *cells, uint first, uint lanes, uint has_gaps,
                         global uchar4 *image, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= painting.count) return;
    if (has_gaps && isnan(cells[(size_t)(first + i) * lanes])) image[i] = (uchar4)(0, 0, 0, 255);
    else if (lanes == 0) image[i] = ((global const uchar4 *)cells)[first + i];
    else if (lanes == 4) {
        const float3 color = vload4(first + i, cells).xyz;
        require(is_finite3(color), fault);
        image[i] = (uchar4)(byte_of(color.x), byte_of(color.y), byte_of(color.z), (uchar)255);
    } else {
        const float along = cells[first + i] * painting.gain + painting.bias;
        require(fabs(cells[first + i]) < INFINITY, fault);
        image[i] = palette[byte_of(along)];
        keep_sample(CANVAS, i, (float4)(NAN, NAN, NAN, along));
    }
}

// The sum of one component of a buffer of floats.
GROUP_KERNEL void custom_sum(global const float *values, uint count, uint stride, uint lane, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sum = NO_SUM;
    FOR_MY_SHARE(i, count) sum = compensated_add(sum, values[(size_t)i * stride + lane]);
    reduce_put(partials, 0, sum, false, scratch);
}

// The sum of the speeds, which is NaN if any particle is not at a finite place.
GROUP_KERNEL void custom_speed(global const float4 *position, global const float4 *velocity, uint count, global Accumulator *partials) {
    local Accumulator scratch[GROUP];
    Accumulator sum = NO_SUM;
    FOR_MY_SHARE(i, count) sum = compensated_add(sum, is_finite3(position[i].xyz) ? length(velocity[i].xyz) : NAN);
    reduce_put(partials, 0, sum, false, scratch);
}
