// A particle, which the air slows and gravity pulls. It faces the camera.
#include "air"
#include "lamps"
#include "shapes"

uniform vec3 anchor;
uniform float now, longest_life;

in float born;
in vec3 place, velocity;
in vec4 colour;
in vec3 last_colour, size_life_shape;
in vec4 behaviour;  // drag, gravity, its first size as a share of its last, and glow

out vec2 v_corner;
out vec4 v_colour;
out vec3 v_seed_heat_height;
flat out int v_shape;

const float STREAK = 0.03;  // s of its path that a spark shows

void main() {
    float age = max(now - born, 0.0), spent = age / min(size_life_shape.y, longest_life);
    if (spent >= 1.0) {
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
        return;
    }
    // The solution of dv/dt = -drag v - gravity.
    float drag = behaviour.x, slowed = exp(-drag * age), coasted = (1.0 - slowed) / drag;
    vec3 terminal = vec3(0.0, 0.0, -behaviour.y / drag);
    vec3 moved = velocity * coasted + terminal * (age - coasted);
    vec3 centre = anchor + place + moved;
    float radius = size_life_shape.x * mix(behaviour.z, 1.0, sqrt(spent));
    float seed = fract(velocity.x * 17.0) * 6.283, opacity = min(5.0 * (1.0 - spent), 1.0);
    v_shape = int(size_life_shape.z);
    v_corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;

    vec2 corner = v_corner * radius;
    float shine = 1.0;
    if (v_shape == CLOUD) {
        // It thins out as it nears the camera, so that a driver can see through the smoke.
        float clear = smoothstep(0.8, 3.5, dot(centre, camera_forward) - radius);
        opacity = min(age * 14.0 + 0.3, 1.0) * (1.0 - spent) * (1.0 - spent) * clear;
        corner *= step(1e-3, clear);
    } else if (v_shape == FIRE) {
        opacity = (1.0 - spent * spent) * smoothstep(0.2, 1.5, dot(centre, camera_forward) - radius);
    } else if (v_shape == SPARK) {
        vec3 path = mix(terminal, velocity, slowed) * STREAK;
        path -= centre * dot(path, centre) / dot(centre, centre);  // as the camera sees it
        vec2 seen = vec2(dot(path, camera_right), dot(path, camera_up)) + 1e-6;
        vec2 along = normalize(seen);
        corner = along * v_corner.x * (radius + min(length(seen), 4.0 * radius)) + vec2(-along.y, along.x) * corner.y;
    } else if (v_shape != STONE) {
        float turn = seed + age * (seed - 3.14) * 2.0;
        if (v_shape == FLAKE) {  // it tumbles, and sways as it falls
            float tumble = sin(age * (7.0 + seed) + seed);
            corner.y *= 0.6 * tumble;
            shine = 0.85 + 0.15 * tumble;
            centre.xy += 0.2 * min(age, 1.0) * sin(3.0 * age + seed * vec2(3.0, 5.0));
        }
        corner = mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * corner;
    }

    vec3 tint = smoke_tint.rgb;
    if (LAMPLIGHT > 0.0) tint = sqrt(min(tint * tint + 0.4 * lamplight(centre, vec3(0.0, 0.0, 1.0)), 1.0));
    tint = mix(tint, vec3(1.0), behaviour.w);
    v_colour = vec4(mix(colour.rgb, last_colour, spent) * tint * shine, colour.a * opacity);
    vec3 offset = camera_right * corner.x + camera_up * corner.y;
    v_seed_heat_height = vec3(seed, (1.0 - spent) * (1.0 - spent), moved.z + offset.z);
    gl_Position = view_projection * vec4(centre + offset, 1.0);
}
