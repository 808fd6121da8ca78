// A puff that the air slows as it swells and rises, or a stone that falls. It faces the camera.
#include "scene"

uniform vec3 anchor;
uniform float now, longest_life;

in float born;
in vec3 place, velocity;
in vec4 colour;
in vec3 size_life_weight;

out vec2 v_corner;
out vec4 v_colour;
out vec3 v_seed_weight_height;

const float DRAG = 2.2;  // per second

void main() {
    float age = max(now - born, 0.0), weight = size_life_weight.z;
    float spent = age / min(size_life_weight.y, longest_life);
    if (spent >= 1.0) {
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
        return;
    }
    vec3 drifted = velocity * (1.0 - exp(-DRAG * age)) / DRAG + vec3(0.0, 0.0, 0.45 * age);
    vec3 thrown = velocity * age - vec3(0.0, 0.0, 4.9 * age * age);
    vec3 moved = mix(drifted, thrown, weight);
    vec3 centre = anchor + place + moved;
    float radius = size_life_weight.x * mix(0.1 + 0.9 * sqrt(spent), 1.0, weight);

    // It thins out as it nears the camera, so that a driver can see through the smoke.
    float clear = smoothstep(0.8, 3.5, dot(centre, camera_forward) - radius);
    float fade = mix(min(age * 14.0 + 0.3, 1.0) * (1.0 - spent) * (1.0 - spent), 1.0, weight);
    v_corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    v_colour = vec4(colour.rgb, colour.a * fade * clear);
    vec3 offset = (camera_right * v_corner.x + camera_up * v_corner.y) * radius * step(1e-3, clear);
    v_seed_weight_height = vec3(fract(velocity.x * 17.0) * 6.283, weight, moved.z + offset.z);
    gl_Position = view_projection * vec4(centre + offset, 1.0);
}
