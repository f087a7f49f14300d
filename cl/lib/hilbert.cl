// The Hilbert curve through a cube that has 2^KEY_BITS cells along each side. The host defines KEY_BITS.

static inline ulong spread_bits(ulong x) {
    x = (x | x << 32) & 0x1f00000000ffff;
    x = (x | x << 16) & 0x1f0000ff0000ff;
    x = (x | x << 8) & 0x100f00f00f00f00f;
    x = (x | x << 4) & 0x10c30c30c30c30c3;
    return (x | x << 2) & 0x1249249249249249;
}

// The place along the Hilbert curve, by Skilling's method (AIP Conf. Proc. 707, 2004). It is quicker with a `grain` above 1, and then
// says only which cube of that many cells across holds the cell.
static inline ulong hilbert_key(uint3 cell, uint grain) {
    uint x = cell.x, y = cell.y, z = cell.z;
    for (uint bit = 1u << (KEY_BITS - 1); bit > grain; bit >>= 1) {
        const uint below = bit - 1;
        x ^= x & bit ? below : 0;
        const uint with_y = y & bit ? 0 : (x ^ y) & below;
        x ^= y & bit ? below : with_y, y ^= with_y;
        const uint with_z = z & bit ? 0 : (x ^ z) & below;
        x ^= z & bit ? below : with_z, z ^= with_z;
    }
    // The interleaved bits are the key's Gray code.
    ulong key = spread_bits(x) << 2 | spread_bits(y) << 1 | spread_bits(z);
    for (int shift = 1; shift < 64; shift *= 2) key ^= key >> shift;
    return key;
}

// The same for a point, which is measured in cells from the cube's corner. One outside it takes the nearest cell.
static inline ulong hilbert_key_at(float3 at, uint grain) { return hilbert_key(min(convert_uint3_sat(at), (uint3)((1u << KEY_BITS) - 1)), grain); }

// Which of `count` stretches of the curve holds a key, given the keys at which they start.
static inline uint stretch_holding(ulong key, global const ulong *starts, uint count) {
    uint low = 0;
    for (; count > 1; count -= count / 2) low += starts[low + count / 2] <= key ? count / 2 : 0;
    return low;
}
