#include "instance"

in vec3 corner, normal, colour;
in vec3 finish;  // paint, gloss, glow

out vec3 v_position, v_normal, v_colour;
out vec3 v_finish;  // gloss, glow, opacity

void main() {
    v_position = position + turn(corner * scale, orientation);
    v_normal = turn(normal / scale, orientation);
    v_colour = colour * mix(vec3(1.0), tint, finish.x);
    float glow = finish.z * (finish.z < 0.0 ? -LAMPLIGHT : lamp_opacity.x);
    v_finish = vec3(finish.y, glow, lamp_opacity.y);
    gl_Position = view_projection * vec4(v_position, 1.0);
}
