// The light of street lamps and of cars. None of it casts a shadow.
#include "scene"

uniform sampler2D lamp_map;  // as `Lamps` in content/scenery/lamps.py

const vec3 STREET_LAMP = vec3(2.0, 1.6, 1.1), HEADLAMP = vec3(2.3, 2.25, 2.0);
const vec3 TAIL_LAMP = vec3(1.3, 0.04, 0.02), FILL = vec3(0.4, 0.42, 0.5);
const float BEAM_REACH = 48.0;  // m at which a beam has fallen to a quarter

vec3 car_light(vec3 position, vec3 normal, vec4 nose, vec4 ahead) {
    vec3 away = position - nose.xyz;
    float squared = dot(away, away) + 0.01;
    vec3 ray = away * inversesqrt(squared);
    // The road is lit at a glancing angle, but real lamps aim at it, so it gets most of the light.
    float facing = clamp(0.6 - dot(ray, normal), 0.0, 0.8);
    float fall = 1.0 / (1.0 + squared / (BEAM_REACH * BEAM_REACH));
    float dipped = clamp(1.2 - 7.0 * (ray.z - ahead.z), 0.0, 1.0);
    float beam = smoothstep(0.8, 0.99, dot(ray, ahead.xyz)) * fall * fall * dipped;
    vec3 behind = away + ahead.xyz * (ahead.w + 0.6);
    float tail = max(1.0 - 0.5 * dot(behind, behind), 0.0);
    return (HEADLAMP * beam * facing + TAIL_LAMP * tail * tail * 0.6) * nose.w;
}

vec3 lamplight(vec3 position, vec3 normal) {
    vec3 place = position - lamp_corner.xyz;
    vec2 pool = textureLod(lamp_map, place.xy * lamp_scale.xy, 0.0).rg;
    float below_lamp = 1.0 - smoothstep(5.0, 16.0, abs(place.z - pool.g));
    vec3 light = STREET_LAMP * pool.r * below_lamp * (0.45 + 0.45 * normal.z);
    // A little light from the camera keeps the player's own car in sight.
    float squared = dot(position, position) + 0.01;
    light += FILL * max(-dot(position, normal) * inversesqrt(squared), 0.0) / (1.0 + squared / 90.0);
    for (int car = 0; car < int(lamp_corner.w); car++) {
        light += car_light(position, normal, headlamps[2 * car], headlamps[2 * car + 1]);
    }
    return light * LAMPLIGHT;
}
