// A particle as the corner of a triangle.

in vec4 point;
in vec4 color;

out vec3 eye;
out vec3 tint;
out float hidden;

void main() {
    eye = (view * vec4(point.xyz, 1.0)).xyz;
    tint = decoded(color.rgb) * color.a;
    hidden = point.w > 0.0 ? 0.0 : 1.0;
    gl_Position = projection * vec4(eye, 1.0);
}
