#include "scene"

in vec3 corner, normal, colour;
in vec3 finish;  // paint, gloss, glow
in vec3 position, scale;
in vec4 orientation;
in vec3 tint;
in vec2 lamp_opacity;

out vec3 v_position, v_normal, v_colour;
out vec3 v_finish;  // gloss, glow, opacity

vec3 turn(vec3 vector) {
    vec3 swing = 2.0 * cross(orientation.xyz, vector);
    return vector + orientation.w * swing + cross(orientation.xyz, swing);
}

void main() {
    v_position = position + turn(corner * scale);
    v_normal = turn(normal / scale);
    v_colour = colour * mix(vec3(1.0), tint, finish.x);
    v_finish = vec3(finish.y, finish.z * lamp_opacity.x, lamp_opacity.y);
    gl_Position = view_projection * vec4(v_position, 1.0);
}
