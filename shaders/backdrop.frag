// The sky, and a pool of light on the floor.

in vec2 uv;

uniform vec4 ground;  // the floor's middle; w: 1 if there is one

out vec4 light;

void main() {
    vec3 d = to_scene(normalize(ray_at(uv))), eye = -to_scene(view[3].xyz), color = sky(d);
    if (ground.w > 0.0 && d.z < 0.0 && eye.z > ground.z) {
        vec2 at = eye.xy + d.xy * (ground.z - eye.z) / d.z - ground.xy;
        vec3 pool = backdrop == NIGHT ? vec3(0.004, 0.006, 0.013) : vec3(0.15, 0.17, 0.2);
        color = mix(color, pool, exp(-0.55 * dot(at, at)));
    }
    light = vec4(color, 1.0);
}
