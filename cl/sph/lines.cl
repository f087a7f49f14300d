// Springs and mooring lines.

typedef struct {
    float3 fairlead;  // from the body's reference point, at the start
    float3 anchor;
    float length, stiffness, damping;
    float weight;  // of each metre in water
    uint pushes;
} Line;

// The horizontal and the downward pull of a line that hangs as a catenary, `height` above a level bed on which any
// of it that is left over lies (Faltinsen, Sea Loads on Ships and Offshore Structures, 1990, chapter 8).
static inline float2 catenary_pull(global const Line *line, float span, float height) {
    const float slant = sqrt(span * span + height * height) / span;
    float low = -12.0f, high = 16.0f, scale, hanging;
    for (uint turn = 0; turn < 24; turn++) {
        const float middle = 0.5f * (low + high);
        scale = line->length * exp(middle);
        const float length = line->length + line->weight * scale * slant / line->stiffness, lifted = sqrt(height * (height + 2.0f * scale));
        const float slack = sqrt(at_least(length * length - height * height, 0.0f));
        const float reach = lifted < length ? length - lifted + scale * asinh(lifted / scale) : 2.0f * scale * asinh(0.5f * slack / scale);
        hanging = lifted < length ? lifted : 0.5f * (length + height / tanh(0.5f * span / scale));
        if (reach < span) low = middle;
        else high = middle;
    }
    return line->weight * (float2)(scale, hanging);
}

// The force on a fairlead at this place and velocity.
static inline float3 line_force(global const Line *line, float3 position, float3 velocity) {
    const float3 d = line->anchor - position;
    const float distance = sqrt(dot3(d, d)) + FLT_MIN, stretching = -dot3(velocity, d) / distance;
    if (line->weight > 0.0f) {
        const float span = at_least(sqrt(d.x * d.x + d.y * d.y), 1e-3f * line->length);
        const float2 pull = catenary_pull(line, span, at_least(-d.z, 0.0f));
        return (float3)(d.xy * (pull.x / span), -pull.y);
    }
    const float tension = line->stiffness * (distance - line->length) + line->damping * stretching;
    return d / distance * (line->pushes ? tension : distance > line->length ? at_least(tension, 0.0f) : 0.0f);
}
