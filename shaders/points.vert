#version 330 core
// Places and sizes one particle, for every style that draws points.

in vec4 point;  // w: relative size, 0 to hide
in vec4 color;  // sRGB, then brightness

uniform mat4 view;
uniform mat4 projection;
uniform float radius;
uniform float focal_pixels;
uniform vec2 pixel_limits;  // the smallest and largest width drawn

out vec3 tint;
out float depth;
out float ball_radius;
out float width;     // as drawn, in pixels
out float coverage;  // true area over drawn area

void main() {
    vec4 eye = view * vec4(point.xyz, 1.0);
    depth = -eye.z;
    ball_radius = radius * point.w;
    float true_width = 2.0 * ball_radius * focal_pixels / max(depth, 1e-6);
    width = clamp(true_width, pixel_limits.x, pixel_limits.y);
    coverage = min(true_width * true_width / (width * width), 1.0);
    tint = pow(color.rgb, vec3(2.2)) * color.a;
    gl_PointSize = width;
    gl_Position = point.w > 0.0 ? projection * eye : vec4(0.0, 0.0, 2.0, 1.0);
}
