// One end of a line: of an outline, of a trail, or between two points.

in vec4 point;
in vec4 color;
in vec4 heading;  // w: changes where a particle was reborn

// For trails: the points in one picture, the pictures kept, and which is the newest.
uniform ivec3 ring;

out End {
    vec4 point;
    vec4 color;
    float life;
    int age;
} end;

void main() {
    end.point = point;
    end.life = heading.w;
    end.age = ring.y > 0 ? (ring.z - gl_VertexID / ring.x + ring.y) % ring.y : 0;
    float fresh = ring.y > 0 ? 1.0 - float(end.age) / float(ring.y - 1) : 1.0;
    end.color = vec4(decoded(color.rgb), color.a * fresh * fresh);
}
