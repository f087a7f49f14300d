// Turns a point into a square, for sprites that are wider than the driver's largest point.

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

in SPRITE point[];
out SPRITE;

void main() {
    vec4 middle = gl_in[0].gl_Position;
    for (int k = 0; k < 4; k++) {
        tint = point[0].tint;
        ball = point[0].ball;
        view_heading = point[0].view_heading;
        traits = point[0].traits;
        corner = vec2(k % 2, k / 2) * 2.0 - 1.0;
        gl_Position = middle + vec4(vec2(corner.x, -corner.y) * ball.z / target_size * middle.w, 0.0, 0.0);
        EmitVertex();
    }
}
