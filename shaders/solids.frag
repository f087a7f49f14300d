// Pale stone. Meshes face either way, so the side that is seen is the side that is lit.

in vec3 facing;
in vec3 eye;

out vec4 light;

void main() {
    vec3 normal = normalize(dot(facing, eye) > 0.0 ? -facing : facing);
    light = vec4(lit(backdrop == STUDIO ? vec3(0.52, 0.47, 0.41) : vec3(0.07, 0.075, 0.09), normal), 1.0);
}
