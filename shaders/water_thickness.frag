// How much water lies in front of the scenery, and its colour times that.

in SPRITE;

uniform sampler2D scenery_depth;
uniform float radius_scale;

out vec4 water;

void main() {
    vec2 across = SPRITE_POINT;
    float falloff = max(1.0 - dot(across, across), 0.0);
    float behind = ball.x - distance_ahead(texture(scenery_depth, gl_FragCoord.xy / target_size).r);
    // A particle's volume is that of a ball of the unswollen radius.
    float thickness = 4.0 * ball.y / (radius_scale * radius_scale * radius_scale) * ball.w * falloff * falloff;
    water = vec4(tint, 1.0) * (behind < ball.y ? thickness : 0.0);
}
