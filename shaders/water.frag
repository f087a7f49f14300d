// Water over the scenery. It refracts what lies behind by Snell's law, absorbs by the Beer-Lambert law,
// and reflects by Fresnel's equations. Water that shows a quantity is dyed with its colour.

in vec2 uv;

uniform sampler2D source;
uniform sampler2D scenery_depth;
uniform sampler2D water_depth;
uniform sampler2D normals;
uniform sampler2D thickness;
uniform sampler2D foam;
uniform vec4 ground;  // the floor's middle; w: 1 if there is one
uniform bool is_clear;

out vec4 light;

const float INDEX = 1.333;

// For each radius of the scene. The hue is that of real water, and the strength is that of a deep pool.
const vec3 ABSORPTION = vec3(7.5, 1.9, 1.05);
const vec3 SCATTERED = vec3(0.004, 0.05, 0.085);

float reflectance(float cosine) {
    float inside = sqrt(1.0 - (1.0 - cosine * cosine) / (INDEX * INDEX));
    vec2 polarised = vec2(cosine - INDEX * inside, INDEX * cosine - inside) / vec2(cosine + INDEX * inside, INDEX * cosine + inside);
    return 0.5 * dot(polarised, polarised);
}

// What the surface mirrors: the surroundings, a bright ceiling with two long lamps, and the key light.
vec3 mirrored(vec3 from, vec3 direction) {
    vec3 d = to_scene(direction);
    vec2 overhead = d.xy / max(d.z, 0.05);
    float lamps = smoothstep(0.5, 0.35, abs(abs(overhead.x + 0.5) - 1.1)) * smoothstep(3.2, 2.4, abs(overhead.y - 0.6));
    vec3 ceiling = smoothstep(-0.05, 0.3, d.z) * (vec3(0.5, 0.65, 0.9) + lamps * vec3(6.0, 6.2, 6.5));
    return surroundings(eye_position() + to_scene(from), d, ground) + ceiling + 40.0 * smoothstep(0.99, 0.997, dot(direction, normalize(lamp)));
}

// What is seen through this thickness of water, which ends sooner where the ray meets the floor.
vec4 refracted(vec3 from, vec3 direction, float path) {
    float height = eye_position().z + to_scene(from).z - ground.z, fall = -to_scene(direction).z;
    if (ground.w > 0.0 && fall > 0.0) path = min(path, max(height, 0.0) / fall);
    vec2 at = place_of(from + direction * path);
    bool is_before = distance_ahead(texture(scenery_depth, at).r) < -from.z;
    return texture(source, is_before ? uv : at);
}

vec4 water_over(vec4 scenery) {
    vec4 surface = texture(normals, uv), water = texture(thickness, uv);
    float ahead = texture(water_depth, uv).r;
    if (surface.w <= 0.0 || water.a <= 0.0 || ahead > distance_ahead(texture(scenery_depth, uv).r)) return scenery;

    vec3 n = normalize(surface.xyz), ray = normalize(ray_at(uv)), from = ray_at(uv) * (ahead > 0.0 ? ahead : eye_distance);
    vec3 tint = water.rgb / water.a, scattered = is_clear ? SCATTERED : tint;
    vec3 passed = exp(-water.a * (is_clear ? ABSORPTION : 6.0 + 9.0 * (1.0 - sqrt(tint))));
    vec4 behind = refracted(from, refract(ray, n, 1.0 / INDEX), min(water.a + 4.0 * radius, 0.6));
    vec4 body = vec4(behind.rgb * passed + lit(scattered, n) * exposure * (1.0 - passed), 1.0 - (1.0 - behind.a) * passed.r);
    vec4 color = mix(body, vec4(mirrored(from, reflect(ray, n)), 1.0), reflectance(clamp(dot(-ray, n), 0.1, 1.0)));
    return mix(scenery, color, smoothstep(0.3, 0.9, surface.w) * smoothstep(0.02, 0.2, water.a / radius));
}

void main() {
    vec4 surface = texture(normals, uv);
    vec3 white = vec3(0.9, 0.95, 1.0) * exposure * (0.75 + 0.3 * (surface.w > 0.5 ? dot(normalize(surface.xyz), lamp) : 0.7));
    light = mix(water_over(texture(source, uv)), vec4(white, 1.0), 1.0 - exp(-texture(foam, uv).r));
}
