// Places and sizes one particle, for every style that draws sprites.

in vec4 point;    // w: relative size, 0 to hide
in vec4 color;    // sRGB, then brightness
in vec4 heading;  // from 0 to 1 along each axis or, if `has_foam`, how much is foam and how much spray

uniform vec2 pixel_limits;  // the smallest and largest width drawn
uniform float radius_scale;
uniform float sparkle;
uniform bool has_foam;
uniform bool is_foam;  // whether only the foam is being drawn
uniform float dustiness;
uniform sampler2D dust;  // as `dust_layer.frag` gives it

out SPRITE;

float own_random() {
    uint h = uint(gl_VertexID) * 0x9e3779b1u;
    h = (h ^ h >> 15) * 0x85ebca6bu;
    return float(h >> 8) / 16777216.0;
}

// A power law of brightness with a mean of 1, as in a field of stars.
float luminosity() { return mix(1.0, 0.28 * pow(own_random() + 1e-5, -0.73), sparkle); }

// The part of a star's light that passes the dust before it, whose distances are taken to be normally
// distributed. Blue light is absorbed most.
vec3 transmittance(vec3 eye) {
    vec3 layer = textureLod(dust, place_of(eye), 0.0).xyz;
    float before = smoothstep(-2.2, 2.2, (-eye.z - eye_distance - layer.y) / (layer.z + 0.004) + 1.0);
    return exp(-dustiness * before * layer.x * vec3(0.7, 1.0, 1.4));
}

void main() {
    vec4 eye = view * vec4(point.xyz, 1.0);
    float size = radius * radius_scale * point.w;
    if (is_foam) size *= step(0.02, heading.x);
    else if (has_foam) size *= 1.0 - 0.7 * heading.y;
    float true_width = 2.0 * size * focal_pixels() / max(-eye.z, 1e-6);
    float width = clamp(true_width, pixel_limits.x, pixel_limits.y);
    ball = vec4(-eye.z, size, width, min(true_width * true_width / (width * width), 1.0));
    tint = decoded(color.rgb) * color.a * (sparkle > 0.0 ? luminosity() : 1.0);
    if (dustiness > 0.0) tint *= transmittance(eye.xyz);
    traits = vec2(heading.x, own_random());
    view_heading = mat3(view) * (2.0 * heading.xyz - 1.0);
    corner = vec2(0.0);
    gl_PointSize = width;
    gl_Position = size > 0.0 ? projection * eye : vec4(0.0, 0.0, 2.0, 1.0);
}
