// The distance to the nearest ball of water.

flat in vec4 ball;

out float ahead;

void main() {
    vec2 across = 2.0 * gl_PointCoord - 1.0;
    float r2 = dot(across, across);
    if (r2 > 1.0) discard;
    ahead = ball.x - ball.y * sqrt(1.0 - r2);
    gl_FragDepth = depth_value(ahead);
}
