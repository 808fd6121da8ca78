#include "scene"
#include "looks"

uniform ivec3 shift;
in ivec3 ticks;
in vec3 normal;
in int look;
in vec4 finish;  // colour and gloss
in vec4 place;

out vec3 v_position, v_normal;
out vec4 v_place;
flat out vec4 v_finish;
flat out int v_look;

void main() {
    v_position = from_camera(ticks + shift);
    v_normal = normal;
    v_place = place;
    v_finish = finish;
    v_look = look;
    gl_Position = view_projection * vec4(v_position, 1.0);
    // Paint keeps its pixel, but is a few steps of the depth buffer nearer than its road.
    if (look == PAINT || look == CHEQUER) gl_Position.z -= 2e-6 * gl_Position.w;
}
