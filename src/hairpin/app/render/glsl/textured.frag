#include "light"
#include "textured"

in vec3 v_position, v_normal;
flat in vec4 v_emissive;
flat in vec3 v_tint, v_finish;
out vec4 pixel;

uniform sampler2D emissive_map;
uniform vec4 repainted;  // if w is 1, the tint replaces this colour and all its shades

float brightest(vec3 colour) {
    return max(max(colour.r, colour.g), max(colour.b, 1e-4));
}

vec3 repaint(vec3 colour) {
    float shade = brightest(colour) / brightest(repainted.rgb);
    float apart = distance(colour / brightest(colour), repainted.rgb / brightest(repainted.rgb));
    float alike = (1.0 - smoothstep(0.22, 0.32, apart)) * smoothstep(0.15, 0.3, shade);
    return mix(colour, min(v_tint * shade, 1.0), alike);
}

void main() {
    vec3 face = cross(dFdx(v_position), dFdy(v_position));
    vec3 given_off = v_emissive.rgb * texture(emissive_map, mirrored(v_uvs.zw)).rgb;
    vec4 base = base_colour();
    vec3 albedo = pow(repainted.w > 0.0 ? repaint(base.rgb) : base.rgb, vec3(1.0 / 2.2));

    // Either side of a face is lit, however it is wound or mirrored.
    vec3 normal = v_normal == vec3(0.0) ? face : dot(face, v_normal) < 0.0 ? -v_normal : v_normal;
    vec3 lit = shade(albedo, v_position, normalize(normal), v_finish.x, v_finish.y);
    vec3 shown = v_emissive.w > 0.0 ? albedo : lit;
    if (given_off != vec3(0.0)) {
        shown = pow(min(pow(shown, vec3(2.2)) + given_off, 1.0), vec3(1.0 / 2.2));
    }
    pixel = vec4(shown, (kept.y < 1.0 ? base.a : 1.0) * v_finish.z);
}
