// Where one copy of a model stands, as instancing.py lays it out.
#include "scene"

in vec3 position, scale;
in vec4 orientation;
in vec3 tint;
in vec2 lamp_opacity;

vec3 turn(vec3 vector, vec4 quaternion) {
    vec3 swing = 2.0 * cross(quaternion.xyz, vector);
    return vector + quaternion.w * swing + cross(quaternion.xyz, swing);
}
