uniform sampler2D picture;
in vec2 v_screen;
out vec4 pixel;

void main() {
    pixel = vec4(textureLod(picture, 0.5 + 0.5 * v_screen, 0.0).rgb, 1.0);
}
