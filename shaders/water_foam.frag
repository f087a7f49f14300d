// How much of a pixel is covered by the bubbles and droplets round one particle. Those under the surface
// fade with their depth.

in SPRITE;

uniform sampler2D scenery_depth;
uniform sampler2D water_depth;

out float cover;

const int BUBBLES = 10;

void main() {
    vec2 at = SPRITE_POINT, uv = gl_FragCoord.xy / target_size;
    if (ball.x - radius > distance_ahead(texture(scenery_depth, uv).r)) discard;
    float surface = texture(water_depth, uv).r, under = surface > 0.0 ? max(ball.x - surface - 1.5 * radius, 0.0) : 0.0;
    float pixel = 2.0 / ball.z, falloff = max(1.0 - dot(at, at), 0.0);
    cover = 0.16 * traits.x * traits.x * falloff * falloff;
    for (int k = 0; k < BUBBLES && float(k) < traits.x * float(BUBBLES); k++) {
        vec3 chance = fract((traits.y + 0.618034 * float(k)) * vec3(113.71, 271.37, 57.19));
        vec2 centre = 0.85 * sqrt(chance.x) * vec2(cos(6.28319 * chance.y), sin(6.28319 * chance.y));
        // One that is smaller than a pixel is drawn fainter instead.
        float size = 0.03 + 0.07 * chance.z * chance.z, drawn = max(size, 0.6 * pixel);
        cover += clamp((drawn - distance(at, centre)) / pixel + 0.5, 0.0, 1.0) * size * size / (drawn * drawn);
    }
    cover *= ball.w * mix(0.06, 1.0, exp(-under / (2.0 * radius))) * exp(-5.0 * under);
}
