// Water over the scenery: it bends and absorbs what lies behind, scatters its own colour, and
// reflects the surroundings by Schlick's form of Fresnel's law.

in vec2 uv;

uniform sampler2D source;
uniform sampler2D scenery_depth;
uniform sampler2D water_depth;
uniform sampler2D normals;
uniform sampler2D thickness;

out vec4 light;

void main() {
    light = texture(source, uv);
    vec4 surface = texture(normals, uv), water = texture(thickness, uv);
    float ahead = texture(water_depth, uv).r;
    if (surface.w <= 0.0 || water.a <= 0.0 || ahead > distance_ahead(texture(scenery_depth, uv).r)) return;

    vec3 n = normalize(surface.xyz), ray = normalize(ray_at(uv)), tint = water.rgb / water.a;
    vec2 bend = (refract(ray, n, 0.75) - ray).xy * min(water.a, 0.25) * focal_pixels() / (eye_distance * target_size);
    bool is_hidden = distance_ahead(texture(scenery_depth, uv + bend).r) < ahead;
    vec3 behind = texture(source, is_hidden ? uv : uv + bend).rgb * exp(-water.a * (1.0 + 9.0 * (1.0 - sqrt(tint))));

    // Pale colours stand for foam, which is opaque even where it is thin.
    float foam = min(tint.r, min(tint.g, tint.b));
    float opacity = 1.0 - exp(-water.a * (3.2 + 0.9 * foam / radius));
    vec3 body = mix(behind, lit(tint, n) * exposure, 0.85 * opacity);

    float grazing = 1.0 - clamp(dot(-ray, n), 0.0, 1.0);
    vec3 mirrored = reflect(ray, n);
    vec3 color = mix(body, surroundings(to_scene(mirrored)), 0.03 + 0.75 * grazing * grazing * grazing * grazing);
    color += 2.0 * pow(max(dot(mirrored, normalize(vec3(-0.3, 0.85, 0.1))), 0.0), 180.0);
    light.rgb = mix(light.rgb, color, smoothstep(0.3, 0.9, surface.w) * smoothstep(0.05, 0.35, water.a / radius));
}
