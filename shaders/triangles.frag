// A flat, matt triangle, which is lit on the side that is seen. One with a hidden corner is left out.

in vec3 eye;
in vec3 tint;
in float hidden;

out vec4 light;

void main() {
    vec3 normal = normalize(cross(dFdx(eye), dFdy(eye)));
    if (hidden > 0.0) discard;
    light = vec4(lit(tint, normal) * exposure, 1.0);
}
