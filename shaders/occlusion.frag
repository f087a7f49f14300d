// The part of its light that a surface keeps: the lamp's is lost in shadows (Williams, SIGGRAPH 1978),
// and the rest near other surfaces (McGuire, Osman, Bukowski and Hennessy, HPG 2011).

in vec2 uv;

uniform sampler2D scene_depth;
uniform sampler2D shadow_map;
uniform mat4 to_lamp;  // from the camera's axes to the lamp's clip space
uniform vec4 ground;   // the floor's middle; w: 1 if there is one

out vec4 kept;

const int SAMPLES = 16;
const float NOWHERE = 1e3;

// What is seen at a place in the picture, in the camera's axes. The floor has no depth of its own.
vec3 surface(vec2 at) {
    float depth = texture(scene_depth, at).r;
    vec3 ray = ray_at(at);
    if (depth < 1.0) return ray * distance_ahead(depth);
    float ahead = (ground.z - eye_position().z) / to_scene(ray).z;
    return ray * (ground.w > 0.0 && eye_position().z > ground.z && ahead > 0.0 ? min(ahead, NOWHERE) : NOWHERE);
}

// A step along the surface, on the side where there is no silhouette.
vec3 tangent(vec3 here, vec2 offset) {
    vec3 after = surface(uv + offset) - here, before = here - surface(uv - offset);
    return abs(after.z) < abs(before.z) ? after : before;
}

// Points that fill the unit disc evenly, turned another way in each pixel.
vec2 in_disc(int k) {
    float turn = dither(gl_FragCoord.xy), angle = 2.39996 * float(k) + 6.28319 * turn;
    return sqrt((float(k) + turn) / float(SAMPLES)) * vec2(cos(angle), sin(angle));
}

float lamp_seen(vec3 here, vec3 normal) {
    vec3 across = normalize(cross(normal, vec3(0.36, 0.48, 0.8))), along = cross(normal, across);
    float seen = 0.0;
    for (int k = 0; k < SAMPLES; k++) {
        vec2 offset = 0.014 * in_disc(k);
        vec4 clip = to_lamp * vec4(here + 0.008 * normal + offset.x * across + offset.y * along, 1.0);
        vec3 at = 0.5 + 0.5 * clip.xyz / clip.w;
        bool is_mapped = clip.w > 0.0 && at.xy == clamp(at.xy, 0.0, 1.0);
        seen += is_mapped && texture(shadow_map, at.xy).r < min(at.z, 1.0) ? 0.0 : 1.0;
    }
    return seen / float(SAMPLES);
}

float openness(vec3 here, vec3 normal) {
    float reach = max(0.09, 3.0 * radius), hidden = 0.0;
    vec2 extent = reach * focal_pixels() / -here.z / target_size;
    for (int k = 0; k < SAMPLES; k++) {
        vec2 offset = in_disc(k);
        vec2 at = (floor((uv + offset * length(offset) * extent) * target_size) + 0.5) / target_size;
        vec3 d = surface(at) - here;
        hidden += max(dot(d, normal) / (length(d) + 1e-4) - 0.1, 0.0) * (1.0 - smoothstep(reach, 2.0 * reach, length(d)));
    }
    return max(1.0 - 2.4 * hidden / float(SAMPLES), 0.1);
}

void main() {
    kept = vec4(1.0);
    vec3 here = surface(uv);
    if (-here.z > 0.9 * NOWHERE) return;
    vec3 normal = normalize(cross(tangent(here, vec2(1.0 / target_size.x, 0.0)), tangent(here, vec2(0.0, 1.0 / target_size.y))));
    vec2 light = lighting(normal);
    float open = openness(here, normal);
    kept.rgb = vec3((light.x * open + light.y * lamp_seen(here, normal) * mix(1.0, open, 0.4)) / (light.x + light.y));
}
