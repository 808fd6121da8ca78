// The colour of a textured model, and the holes in it.
in vec4 v_uvs, v_colour;

uniform sampler2D colour_map;
uniform vec2 mirrors;  // 1 for each way in which the texture repeats as its own reflection
uniform vec2 kept;     // pixels are drawn only if their opacity is in this range

vec2 mirrored(vec2 uv) {
    return mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), mirrors);
}

// Linear red, green, blue and opacity.
vec4 base_colour() {
    vec4 colour = v_colour * texture(colour_map, mirrored(v_uvs.xy));
    // Mipmaps average a leaf with the gaps round it, so a far tree would otherwise go bare.
    vec2 texels = fwidth(v_uvs.xy) * vec2(textureSize(colour_map, 0));
    float level = log2(max(max(texels.x, texels.y), 1.0));
    bool is_cut_out = kept.x > 0.0 && kept.x < 0.9;
    float opacity = is_cut_out ? min(colour.a * (1.0 + 0.15 * level), 1.0) : colour.a;
    if (opacity < kept.x || opacity >= kept.y) discard;
    return colour;
}
