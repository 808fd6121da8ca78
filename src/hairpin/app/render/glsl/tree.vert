#include "scene"

layout(location = 0) in ivec4 tree;  // its place in ticks, and its height in mm
in vec3 corner, normal;
in vec4 colour;  // the fourth is 1 for leaves

out vec3 v_position, v_normal, v_colour;
flat out float v_leafiness;

void main() {
    // The last digits of its height are as good as dice, for its turn, girth and tint.
    vec3 dice = fract(float(tree.w) * vec3(0.7549, 0.5698, 0.3183));
    vec2 way = vec2(cos(6.283 * dice.x), sin(6.283 * dice.x));
    mat2 turn = mat2(way, -way.y, way.x);
    vec3 grown = vec3(turn * corner.xy * (0.85 + 0.25 * dice.y), corner.z);
    v_position = from_camera(tree.xyz) + grown * (0.001 * float(tree.w));
    v_normal = vec3(turn * normal.xy, normal.z);
    vec3 tint = mix(vec3(0.8, 0.88, 0.95), vec3(1.35, 1.15, 0.95), dice.z * dice.z);
    v_colour = colour.rgb * mix(vec3(1.0), tint, colour.a);
    v_leafiness = colour.a;
    gl_Position = view_projection * vec4(v_position, 1.0);
}
