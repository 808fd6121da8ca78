#include "light"

in vec3 v_position, v_normal, v_colour, v_finish;
out vec4 pixel;

void main() {
    // Either side of a face is lit, however it is wound or mirrored.
    vec3 face = cross(dFdx(v_position), dFdy(v_position));
    vec3 normal = normalize(dot(face, v_normal) < 0.0 ? -v_normal : v_normal);
    pixel = vec4(shade(v_colour, v_position, normal, v_finish.x, v_finish.y), v_finish.z);
}
