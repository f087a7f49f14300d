// Comes before every shader. Lengths are in a frame in which the scene has radius 1, and colours
// are linear light unless they say otherwise.

uniform mat4 view;
uniform mat4 projection;
uniform vec2 target_size;  // in pixels
uniform float radius;      // of an ordinary particle
uniform float exposure;
uniform float eye_distance;  // to what the camera looks at
uniform int backdrop;
uniform vec3 haze;  // the backdrop's usual colour
uniform vec3 lamp;  // towards the key light, in the camera's axes

const int NIGHT = 0, STUDIO = 1, DUSK = 2;

// What a sprite's fragments get. `ball` is its distance ahead, its radius, its width as drawn in
// pixels, and its true area over its drawn area. `view_heading` is its direction of motion, in the camera's axes. `traits`
// are how much of it is foam, and a random number from 0 to 1 that is its own.
#define SPRITE Sprite { flat vec3 tint; flat vec4 ball; flat vec3 view_heading; flat vec2 traits; vec2 corner; }
// Where a fragment is in its sprite, from -1 to 1, with y downwards.
#ifdef QUADS
#define SPRITE_POINT corner
#else
#define SPRITE_POINT (2.0 * gl_PointCoord - 1.0)
#endif

// Close to the sRGB curve, and much cheaper in software. The last pass undoes it exactly.
vec3 decoded(vec3 srgb) { return srgb * srgb; }

float focal_pixels() { return 0.5 * target_size.y * projection[1][1]; }

// Where a point of the picture (0 to 1) is at unit depth, in the camera's axes.
vec3 ray_at(vec2 uv) { return vec3((2.0 * uv - 1.0 + projection[2].xy) / vec2(projection[0][0], projection[1][1]), -1.0); }

// The inverse, for a point at any depth.
vec2 place_of(vec3 point) { return 0.5 + 0.5 * (point.xy * vec2(projection[0][0], projection[1][1]) / -point.z - projection[2].xy); }

vec3 to_scene(vec3 direction) { return direction * mat3(view); }

vec3 eye_position() { return -to_scene(view[3].xyz); }

// A number from 0 to 1 that differs much between neighbouring pixels.
float dither(vec2 pixel) { return fract(dot(pixel, vec2(0.7548777, 0.5698403))); }

// From the depth buffer's value to the distance ahead, and back.
float distance_ahead(float depth) { return projection[3][2] / (2.0 * depth - 1.0 + projection[2][2]); }
float depth_value(float ahead) { return 0.5 + 0.5 * (projection[3][2] / ahead - projection[2][2]); }

// The light that comes from this direction of the scene.
vec3 sky(vec3 d) {
    if (backdrop == STUDIO) return mix(vec3(0.04, 0.056, 0.088), vec3(0.008, 0.013, 0.028), smoothstep(0.0, 0.55, abs(d.z + 0.08)));
    if (backdrop == DUSK) {
        float sunward = 0.5 + 0.5 * dot(d, normalize(vec3(-0.55, 1.0, -0.1)));
        vec3 low = mix(vec3(0.55, 0.3, 0.28), vec3(1.5, 0.62, 0.2), pow(sunward, 14.0));
        vec3 high = mix(vec3(0.5, 0.36, 0.42), vec3(0.07, 0.13, 0.32), smoothstep(0.05, 0.5, d.z));
        return mix(low, high, smoothstep(-0.2, 0.17, d.z));
    }
    return haze;
}

// What is seen along a ray of the scene: the sky, and a pool of light on the floor. `ground` is the
// floor's middle, and then 1 if there is one.
vec3 surroundings(vec3 from, vec3 d, vec4 ground) {
    if (ground.w == 0.0 || d.z >= 0.0 || from.z <= ground.z) return sky(d);
    vec2 at = from.xy + d.xy * (ground.z - from.z) / d.z - ground.xy;
    return mix(sky(d), backdrop == NIGHT ? vec3(0.004, 0.006, 0.013) : vec3(0.4, 0.41, 0.42), exp(-0.5 * dot(at, at)));
}

// The light on a matt surface from all around, and from the lamp. Its normal is in the camera's axes.
vec2 lighting(vec3 normal) { return vec2(0.24 + 0.1 * to_scene(normal).z, 0.85 * max(dot(normal, lamp), 0.0)); }

vec3 lit(vec3 color, vec3 normal) { return color * (lighting(normal).x + lighting(normal).y); }
