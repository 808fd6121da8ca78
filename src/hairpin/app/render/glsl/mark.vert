// One stretch of a skid mark, as a strip of four corners.
#include "scene"

uniform vec3 anchor;
uniform float now, longest_life;

in float born;
in vec3 place, stretch, start_edge, end_edge, colour;
in vec2 opacities;

out vec3 v_position;
out vec4 v_colour;
out float v_across;

void main() {
    float along = float(gl_VertexID >> 1);
    float left = 1.0 - (now - born) / longest_life;
    v_across = float(gl_VertexID & 1) * 2.0 - 1.0;
    v_position = anchor + place + stretch * along + mix(start_edge, end_edge, along) * v_across;
    v_colour = vec4(colour, mix(opacities.x, opacities.y, along) * min(4.0 * left, 1.0));
    // Drawn nearer along the line of sight, it clears the road and yet keeps its pixels.
    float range = max(length(v_position), 1.0);
    vec3 lifted = (v_position + vec3(0.0, 0.0, 0.012)) * (0.997 - 0.05 / range);
    gl_Position = left > 0.0 ? view_projection * vec4(lifted, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
