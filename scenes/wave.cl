// The wave equation on a unit square with fixed edges, by the leapfrog method.

kernel void start(global float *level, int width, int height, float2 mode, float drop) {
    int i = get_global_id(0), j = get_global_id(1);
    float2 at = (float2)(i / (width - 1.0f), j / (height - 1.0f)), off = 22 * (at - (float2)(0.35f, 0.4f));
    float2 sine = sinpi(mode * at);
    level[j * width + i] = 0.05f * sine.x * sine.y + drop * exp(-dot(off, off));
}

kernel void accelerate(global float *rate, global const float *level, int width, int height, float dt, float speed) {
    int i = get_global_id(0), j = get_global_id(1), k = j * width + i;
    if (i == 0 || j == 0 || i == width - 1 || j == height - 1) return;
    float along_x = (level[k - 1] - 2 * level[k] + level[k + 1]) * (width - 1) * (width - 1);
    float along_y = (level[k - width] - 2 * level[k] + level[k + width]) * (height - 1) * (height - 1);
    rate[k] += dt * speed * speed * (along_x + along_y);
}

kernel void move(global float *level, global const float *rate, int width, float dt) {
    int k = get_global_id(1) * width + get_global_id(0);
    level[k] += dt * rate[k];
}

float between(global const float *field, int width, float2 cell) {
    int k = (int)cell.y * width + (int)cell.x;
    float2 part = cell - floor(cell);
    return mix(mix(field[k], field[k + 1], part.x), mix(field[k + width], field[k + width + 1], part.x), part.y);
}

// The particles only show the surface. They lie on it in rows.
kernel void draw(global float4 *position, global float4 *velocity, global float *elevation, global const float *level,
                 global const float *rate, int count, int width, int height) {
    int i = get_global_id(0), side = ceil(sqrt((float)count));
    float2 at = ((float2)(i % side, i / side) + 0.5f) / side, cell = at * (float2)(width - 1, height - 1);
    elevation[i] = between(level, width, cell);
    position[i] = (float4)(at, elevation[i], 0);
    velocity[i].z = between(rate, width, cell);
}
