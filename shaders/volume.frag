// The light that a ray gathers through a volume, and how much of what lies behind it hides. Each step
// follows the Beer-Lambert law.

in vec2 uv;

uniform sampler3D voxels;  // along x, z and y: colour times extinction, and extinction
uniform sampler2D scene_depth;
uniform vec3 low;
uniform vec3 high;
uniform float samples_per_cell;

out vec4 light;

void main() {
    vec3 eye = eye_position(), ray = to_scene(ray_at(uv)), size = high - low;
    vec3 inverse = 1.0 / mix(ray, vec3(1e-9), lessThan(abs(ray), vec3(1e-9)));
    vec3 enters = min((low - eye) * inverse, (high - eye) * inverse), leaves = max((low - eye) * inverse, (high - eye) * inverse);
    float near = max(max(enters.x, enters.y), max(enters.z, 0.0));
    float far = min(min(leaves.x, leaves.y), min(leaves.z, distance_ahead(texture(scene_depth, uv).r)));
    light = vec4(0.0);
    if (far <= near) return;

    vec3 from = ((eye + near * ray - low) / size).xzy, across = ((far - near) * ray / size).xzy;
    float steps = min(ceil(samples_per_cell * length(across * vec3(textureSize(voxels, 0)))), 2048.0);
    float step_length = (far - near) * length(ray) / steps, transmittance = 1.0;
    for (float k = dither(gl_FragCoord.xy); k < steps && transmittance > 0.002; k += 1.0) {
        vec4 cell = textureLod(voxels, from + across * (k / steps), 0.0);
        float absorbed = 1.0 - exp(-cell.a * step_length);
        light.rgb += transmittance * absorbed * cell.rgb / max(cell.a, 1e-6);
        transmittance *= 1.0 - absorbed;
    }
    light = vec4(light.rgb * exposure, 1.0 - transmittance);
}
