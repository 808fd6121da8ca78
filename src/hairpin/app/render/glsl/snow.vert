// One triangle for each snowflake. The flakes fill a box that repeats, so it is always round the camera.
#include "air"
#include "dice"
#include "lamps"

uniform float pixel_size;  // at a distance of 1 m

out vec2 v_corner;
out vec4 v_colour;

const float BOX = 32.0;  // m: it divides the 4,096 m at which the map wraps
const float RADIUS = 0.022;  // m

void main() {
    int flake = gl_VertexID / 3, corner = gl_VertexID - 3 * flake;
    vec3 start = dice(ivec3(flake, 1, 2)), own = dice(ivec3(3, flake, 4));
    float time = lamp_scale.z;
    vec3 moved = vec3(0.7, 0.3, -1.1 - 0.9 * own.x) * time + 0.3 * sin(time * (0.7 + own.yzx) + 6.3 * start.zxy);
    vec3 eye = eye_fraction.xyz + vec3(eye_ticks.xyz & 0x3FFFFF) * TICK;
    vec3 centre = (fract(start + (moved - eye) / BOX) - 0.5) * BOX;
    float range = length(centre), radius = RADIUS * (0.6 + 0.8 * own.y);
    float drawn = max(radius, pixel_size * range);  // a flake under a pixel would flicker
    float opacity = smoothstep(0.7, 2.0, range) * (1.0 - smoothstep(11.0, 16.0, range)) * radius / drawn;

    vec3 light = to_linear(smoke_tint.rgb) * 1.1;
    if (LAMPLIGHT > 0.0) light += 0.6 * lamplight(centre, vec3(0.0, 0.0, 1.0));
    v_colour = vec4(to_screen(light), opacity);
    v_corner = corner == 0 ? vec2(0.0, 2.0) : vec2(corner == 1 ? -1.732 : 1.732, -1.0);
    vec3 offset = (camera_right * v_corner.x + camera_up * v_corner.y) * drawn;
    gl_Position = view_projection * vec4(centre + offset, 1.0);
}
