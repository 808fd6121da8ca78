#include "light"

uniform sampler2D noise_map;
in vec3 v_position, v_normal, v_colour;
out vec4 pixel;

void main() {
    float height = v_position.z + eye_fraction.z + float(eye_ticks.z & 0x3FFFFF) * TICK;
    float leaves = texture(noise_map, (on_map(v_position) + height * vec2(1.0, -0.5)) / 16.0).g;
    // Light passes through leaves, so their shaded side glows a little.
    pixel = vec4(shade(v_colour * (0.65 + 0.7 * leaves), v_position, normalize(v_normal), 0.0, 0.04), 1.0);
}
