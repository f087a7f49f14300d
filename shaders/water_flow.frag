// One step of mean-curvature flow on the water's depth (van der Laan, Green and Sainz, I3D 2009).

uniform sampler2D source;
uniform int stride;  // between the samples, in pixels

out float ahead;

float here;

// How much farther a neighbour is. Across a silhouette the surface is taken to be level.
float rise(int x, int y) {
    ivec2 at = clamp(ivec2(gl_FragCoord.xy) + stride * ivec2(x, y), ivec2(0), ivec2(target_size) - 1);
    float difference = texelFetch(source, at, 0).r - here;
    return abs(difference) < 9.0 * radius ? difference : 0.0;
}

void main() {
    ahead = here = texelFetch(source, ivec2(gl_FragCoord.xy), 0).r;
    if (here == 0.0) return;
    float left = rise(-1, 0), right = rise(1, 0), down = rise(0, -1), up = rise(0, 1);
    vec2 slope = 0.5 * vec2(right - left, up - down) * focal_pixels() / (here * float(stride));
    float twist = 0.25 * (rise(1, 1) + rise(-1, -1) - rise(1, -1) - rise(-1, 1));
    float bend = (1.0 + slope.y * slope.y) * (left + right) + (1.0 + slope.x * slope.x) * (down + up) - 2.0 * slope.x * slope.y * twist;
    ahead += 0.22 * bend / (1.0 + dot(slope, slope));
}
