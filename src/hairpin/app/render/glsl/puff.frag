#include "shapes"

in vec2 v_corner;
in vec4 v_colour;
in vec3 v_seed_heat_height;
flat in int v_shape;
out vec4 pixel;

// Five points. The plane is folded onto half of one, whose edge is then a straight line.
float star(vec2 place) {
    float angle = abs(mod(atan(place.x, place.y) + 0.6283, 1.2566) - 0.6283);
    return clamp(12.0 * (0.42 - length(place) * (0.44 * cos(angle) + 0.9 * sin(angle))), 0.0, 1.0);
}

void main() {
    float seed = v_seed_heat_height.x, heat = v_seed_heat_height.y;
    float lumps = sin(v_corner.x * 4.0 + seed) * sin(v_corner.y * 4.5 + 2.0 * seed);
    float inside = max(1.0 - dot(v_corner, v_corner), 0.0), cover = 1.0;
    vec3 colour = v_colour.rgb;
    if (v_shape <= STONE) {
        // A cloud fades towards the ground, which would otherwise cut it off along a hard line.
        float cloud = inside * inside * (1.0 + 0.4 * lumps) * smoothstep(-0.14, 0.15, v_seed_heat_height.z);
        cover = v_shape == CLOUD ? cloud : step(0.4 + 0.3 * lumps, inside);
        colour *= 0.92 + 0.1 * v_corner.y + 0.04 * lumps;
    } else if (v_shape != FLAKE) {
        cover = v_shape == STAR ? star(v_corner) : min(inside * inside * (1.7 + 0.9 * lumps), 1.0);
        if (v_shape == FIRE) cover *= smoothstep(-0.5, -0.1, v_seed_heat_height.z);
        colour = mix(colour, vec3(1.0, 1.0, 0.88), inside * inside * inside * heat * 0.8);
    }
    pixel = vec4(colour, v_colour.a * cover);
}
