in vec2 v_corner;
in vec4 v_colour;
out vec4 pixel;

void main() {
    pixel = vec4(v_colour.rgb, v_colour.a * clamp(1.6 * (1.0 - dot(v_corner, v_corner)), 0.0, 1.0));
}
