// The glare round a lamp: a quad that faces the camera, drawn a little nearer than the lamp.
#include "scene"

in ivec3 ticks;

out vec2 v_corner;
out vec4 v_colour;

void main() {
    vec3 centre = from_camera(ticks);
    float range = length(centre), radius = 2.4 + 0.012 * range;
    v_corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    v_colour = vec4(1.0, 0.9, 0.68, 0.85 * LAMPLIGHT * exp(-3.0 * range * weather.x));
    vec3 offset = (camera_right * v_corner.x + camera_up * v_corner.y) * radius;
    gl_Position = view_projection * vec4((centre + offset) * max(1.0 - 1.0 / range, 0.5), 1.0);
}
