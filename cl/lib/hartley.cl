// The discrete Hartley transform of a cube of SIZE^3 floats along one axis, in place. SIZE is a power of two, from 8
// to 1024. Taken along all three it diagonalises any convolution that is even in each, and it is its own inverse
// but for a factor of SIZE.
//
// A work-group takes eight neighbouring lines as the real and imaginary parts of four, and finds their Fourier
// transforms by Cooley and Tukey's method.

// The lines of a group are `across` apart and their cells `along` apart. `beyond` is the stride of the third axis.
// `turns` holds the cosine and sine of the first SIZE / 2 multiples of 2 pi / SIZE. Each frequency ends at the index
// that has its bits reversed. `places` holds that index for each frequency and for its negative.
GROUP_KERNEL void hartley_lines(global float *cells, uint along, uint across, uint beyond, global const float2 *turns,
                                global const uint2 *places) {
    local float4 re[SIZE], im[SIZE];
    global float *lines = cells + get_group_id(0) / (SIZE / 8) * beyond + get_group_id(0) % (SIZE / 8) * 8 * across;
#define LINE(k) at[k * across]
    for (uint j = get_local_id(0); j < SIZE; j += GROUP) {
        global const float *at = lines + j * along;
        re[j] = across == 1 ? vload4(0, at) : (float4)(LINE(0), LINE(1), LINE(2), LINE(3));
        im[j] = across == 1 ? vload4(1, at) : (float4)(LINE(4), LINE(5), LINE(6), LINE(7));
    }
    for (uint gap = SIZE / 2, stride = 1; gap > 0; gap /= 2, stride *= 2) {
        group_barrier();
        for (uint pair = get_local_id(0); pair < SIZE / 2; pair += GROUP) {
            const uint offset = pair & (gap - 1), a = 2 * pair - offset, b = a + gap;
            const float2 turn = turns[offset * stride];
            const float4 re_a = re[a], im_a = im[a], re_b = re[b], im_b = im[b], x = re_a - re_b, y = im_a - im_b;
            re[a] = re_a + re_b, im[a] = im_a + im_b;
            re[b] = x * turn.x + y * turn.y, im[b] = y * turn.x - x * turn.y;
        }
    }
    group_barrier();
    for (uint j = get_local_id(0); j < SIZE; j += GROUP) {
        const uint2 from = places[j];
        const float4 first = 0.5f * ((re[from.x] + re[from.y]) - (im[from.x] - im[from.y]));
        const float4 second = 0.5f * ((im[from.x] + im[from.y]) + (re[from.x] - re[from.y]));
        global float *at = lines + j * along;
        if (across == 1) {
            vstore4(first, 0, at), vstore4(second, 1, at);
        } else {
            LINE(0) = first.x, LINE(1) = first.y, LINE(2) = first.z, LINE(3) = first.w;
            LINE(4) = second.x, LINE(5) = second.y, LINE(6) = second.z, LINE(7) = second.w;
        }
    }
}
