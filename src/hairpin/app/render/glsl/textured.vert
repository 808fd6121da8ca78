#include "instance"

in vec3 corner;
in vec4 uvs, normal_gloss, colour, emissive;  // as textured/batches.py explains them
in vec2 paint_lamp;

uniform vec3 box_low, box_high;  // the model is hidden from a camera in this box of its own frame

out vec3 v_position, v_normal;
out vec4 v_uvs, v_colour;
flat out vec4 v_emissive;
flat out vec3 v_tint;
flat out vec3 v_finish;  // gloss, glow, opacity

void main() {
    v_position = position + turn(corner * scale, orientation);
    v_normal = turn(normal_gloss.xyz / scale, orientation);
    v_uvs = uvs;
    v_tint = pow(max(tint, 1e-6), vec3(2.2));
    vec3 tinted = mix(vec3(1.0), v_tint, paint_lamp.x);
    v_colour = vec4(colour.rgb * tinted, colour.a);
    v_emissive = vec4(emissive.rgb * tinted, emissive.a);
    v_finish = vec3(normal_gloss.w, paint_lamp.y * lamp_opacity.x, lamp_opacity.y);
    gl_Position = view_projection * vec4(v_position, 1.0);

    vec3 eye = turn(-position, orientation * vec4(-1.0, -1.0, -1.0, 1.0)) / scale;
    if (all(greaterThan(eye, box_low)) && all(lessThan(eye, box_high))) gl_Position = vec4(2, 2, 2, 1);
}
