// The smoothed surface's normal in the camera's axes, and 1 where there is water.

in vec2 uv;

uniform sampler2D source;

out vec4 normal;

vec3 surface(vec2 at) { return ray_at(at) * texture(source, at).r; }

// A step along the surface. Beside a silhouette it is taken on the near side only.
vec3 tangent(vec3 here, vec2 offset) {
    vec3 after = surface(uv + offset) - here, before = here - surface(uv - offset);
    vec3 sum = (abs(after.z) < 9.0 * radius ? after : vec3(0.0)) + (abs(before.z) < 9.0 * radius ? before : vec3(0.0));
    return dot(sum, sum) > 0.0 ? sum : vec3(offset, 0.0);
}

void main() {
    vec3 here = surface(uv);
    vec3 n = cross(tangent(here, vec2(1.0 / target_size.x, 0.0)), tangent(here, vec2(0.0, 1.0 / target_size.y)));
    normal = here.z < 0.0 ? vec4(normalize(n), 1.0) : vec4(0.0);
}
