#include "light"

in vec3 v_position;
in vec4 v_colour;
in float v_across;
out vec4 pixel;

void main() {
    float sharpness = max(1.0 - 4.0 * fwidth(v_across), 0.0);  // grooves would shimmer from afar
    float grooves = 1.0 - 0.3 * sharpness * (0.5 + 0.5 * cos(v_across * 12.0));
    float edge = 1.0 - smoothstep(0.7, 1.0, abs(v_across));
    vec3 lit = shade(v_colour.rgb, v_position, vec3(0.0, 0.0, 1.0), 0.0, 0.0);
    pixel = vec4(lit, v_colour.a * grooves * edge);
}
