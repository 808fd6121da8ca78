in vec2 v_corner;
in vec4 v_colour;
in vec3 v_seed_weight_height;
out vec4 pixel;

void main() {
    float seed = v_seed_weight_height.x, weight = v_seed_weight_height.y;
    float lumps = sin(v_corner.x * 4.0 + seed) * sin(v_corner.y * 4.5 + 2.0 * seed);
    float inside = max(1.0 - dot(v_corner, v_corner), 0.0);
    // It fades towards the ground, which would otherwise cut it off along a hard line.
    float cloud = inside * inside * (1.0 + 0.4 * lumps) * smoothstep(-0.14, 0.15, v_seed_weight_height.z);
    float stone = step(0.4 + 0.3 * lumps, inside);
    vec3 lit = v_colour.rgb * (0.92 + 0.1 * v_corner.y + 0.04 * lumps);
    pixel = vec4(lit, v_colour.a * mix(cloud, stone, weight));
}
