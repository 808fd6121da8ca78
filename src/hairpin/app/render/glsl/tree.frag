#include "light"

uniform sampler2D noise_map;
in vec3 v_position, v_normal, v_colour;
flat in float v_leafiness;
out vec4 pixel;

void main() {
    float height = v_position.z + eye_fraction.z + float(eye_ticks.z & 0x3FFFFF) * TICK;
    float leaves = texture(noise_map, (on_map(v_position) + height * vec2(1.0, -0.5)) / 16.0).g;
    vec3 colour = v_colour * (1.0 + (leaves - 0.5) * (0.25 + 0.45 * v_leafiness));
    // Light passes through leaves, so their shaded side glows a little.
    float glow = 0.04 * v_leafiness * (1.0 - LAMPLIGHT) * smoke_tint.g;
    pixel = vec4(shade(colour, v_position, normalize(v_normal), 0.0, glow), 1.0);
}
