#version 330 core

out vec4 light;

void main() {
    light = vec4(0.10, 0.12, 0.16, 1.0);
}
