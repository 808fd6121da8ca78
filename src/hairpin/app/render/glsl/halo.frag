in vec2 v_corner;
in vec4 v_colour;
out vec4 pixel;

void main() {
    float inside = max(1.0 - length(v_corner), 0.0);
    pixel = vec4(v_colour.rgb, v_colour.a * inside * inside * (0.4 + inside));
}
