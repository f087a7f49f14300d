// What is read from a custom scene's buffers: points, an image, and sums.
#include "lib/canvas.cl"
#include "lib/reduce.cl"

// The values of `source`.
#define OWN_COLORS 0
#define SPEED 1
#define VALUES 2

static inline float3 upright(float3 v) { return Y_IS_UP ? (float3)(v.x, -v.z, v.y) : v; }

kernel void custom_paint(CANVAS_ARGUMENTS, global const float4 *position, global const float4 *velocity,
                         global const float4 *color, global const float *values, uint source, global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= painting.count) return;
    const float3 p = position[i].xyz, v = velocity[i].xyz;
    require(is_finite3(p) && is_finite3(v), fault);
    const float value = source == VALUES ? values[i] : source == SPEED ? sqrt(dot3(v, v)) : NAN;
    paint(CANVAS, i, upright(p), upright(v), value, color[i].w > 0.0f ? 1.0f : 0.0f, color[i].w);
    if (source == OWN_COLORS) tint(marks, i, color[i].xyz);
}

// The image's `lanes` are 1 for a scalar field, 4 for float colours, and 0 for byte colours.
kernel void custom_image(CANVAS_ARGUMENTS, global const float *cells, uint first, uint lanes, global uchar4 *image,
                         global uint *fault) {
    const uint i = get_global_id(0);
    if (i >= painting.count) return;
    if (lanes == 0) image[i] = ((global const uchar4 *)cells)[first + i];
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
