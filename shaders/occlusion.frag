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
    float depth = textureLod(scene_depth, at, 0.0).r;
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

// Points that fill the unit disc evenly, which are turned another way in each pixel. The compiler
// works them out, since their loops are unrolled.
vec2 in_disc(int k) { return sqrt((float(k) + 0.5) / float(SAMPLES)) * vec2(cos(2.39996 * float(k)), sin(2.39996 * float(k))); }

float lamp_seen(vec3 here, vec3 normal, mat2 turn) {
    vec3 across = normalize(cross(normal, vec3(0.36, 0.48, 0.8)));
    vec4 middle = to_lamp * vec4(here + 0.008 * normal, 1.0);
    mat2x4 axes = to_lamp * mat2x4(across, 0.0, cross(normal, across), 0.0) * (0.014 * turn);
    if (middle.w <= 0.0) return 1.0;
    // So small a disc is not foreshortened across its width.
    vec3 centre = middle.xyz / middle.w;
    mat2x3 spread = mat2x3(axes[0].xyz - centre * axes[0].w, axes[1].xyz - centre * axes[1].w) * (0.5 / middle.w);
    centre = 0.5 + 0.5 * centre;
    if (centre.xy != clamp(centre.xy, 0.0, 1.0)) return 1.0;
    float seen = 0.0;
    for (int k = 0; k < SAMPLES; k++) {
        vec3 at = centre + spread * in_disc(k);
        seen += step(min(at.z, 1.0), textureLod(shadow_map, at.xy, 0.0).r);
    }
    return seen / float(SAMPLES);
}

float openness(vec3 here, vec3 normal, mat2 turn) {
    float reach = max(0.09, 3.0 * radius), hidden = 0.0;
    vec2 extent = reach * focal_pixels() / -here.z / target_size;
    for (int k = 0; k < SAMPLES; k++) {
        vec2 offset = turn * (in_disc(k) * length(in_disc(k)));
        vec2 at = (floor((uv + offset * extent) * target_size) + 0.5) / target_size;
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
    float angle = 6.28319 * dither(gl_FragCoord.xy);
    mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
    float open = openness(here, normal, turn);
    kept.rgb = vec3((light.x * open + light.y * lamp_seen(here, normal, turn) * mix(1.0, open, 0.4)) / (light.x + light.y));
}
