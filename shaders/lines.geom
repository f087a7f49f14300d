// Widens a line into a strip with soft edges, unless it joins what should not be joined.

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

in End {
    vec4 point;
    vec4 color;
    float life;
    int age;
} end[];

uniform float line_width;  // in pixels
uniform float leap;

out vec4 shade;
noperspective out float across;

void main() {
    if (min(end[0].point.w, end[1].point.w) <= 0.0 || end[0].life != end[1].life) return;
    if (end[0].age < end[1].age || distance(end[0].point.xyz, end[1].point.xyz) > leap) return;
    vec4 ends[2] = vec4[](projection * view * vec4(end[0].point.xyz, 1.0), projection * view * vec4(end[1].point.xyz, 1.0));
    float near = distance_ahead(0.0);
    if (max(ends[0].w, ends[1].w) < near) return;
    for (int k = 0; k < 2; k++)
        if (ends[k].w < near) ends[k] = mix(ends[k], ends[1 - k], (near - ends[k].w) / (ends[1 - k].w - ends[k].w));
    vec2 run = (ends[1].xy / ends[1].w - ends[0].xy / ends[0].w) * target_size;
    if (dot(run, run) == 0.0) return;
    vec2 side = normalize(vec2(-run.y, run.x)) * 2.0 * line_width / target_size;
    for (int k = 0; k < 4; k++) {
        across = k % 2 == 0 ? -1.0 : 1.0;
        shade = end[k / 2].color;
        gl_Position = ends[k / 2] + vec4(side * across * ends[k / 2].w, 0.0, 0.0);
        EmitVertex();
    }
}
