// A rectangle in the x-z plane, as a strip of four corners.

uniform vec4 corners;  // the lowest x and z, then the highest
uniform float depth;   // its y

out vec2 uv;

void main() {
    uv = vec2(gl_VertexID % 2, gl_VertexID / 2);
    vec2 at = mix(corners.xy, corners.zw, uv);
    gl_Position = projection * view * vec4(at.x, depth, at.y, 1.0);
}
