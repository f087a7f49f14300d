// An obstacle's triangle.

in vec3 position;
in vec3 normal;

out vec3 facing;
out vec3 eye;

void main() {
    facing = mat3(view) * normal;
    eye = (view * vec4(position, 1.0)).xyz;
    gl_Position = projection * vec4(eye, 1.0);
}
