// The sky, and a pool of light on the floor.

in vec2 uv;

uniform vec4 ground;  // the floor's middle; w: 1 if there is one

out vec4 light;

void main() {
    light = vec4(surroundings(eye_position(), to_scene(normalize(ray_at(uv))), ground), 1.0);
}
