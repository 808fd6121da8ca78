#include "air"
#include "dice"

uniform sampler2D noise_map;
in vec2 v_screen;
out vec4 pixel;

float cloud_density(vec2 place) {
    return texture(noise_map, place).r + 0.22 * (texture(noise_map, place * 3.7).g - 0.5);
}

// At most one in each cell of a grid that the dome passes through, and about a pixel across.
vec3 stars(vec3 ray) {
    vec3 place = ray * 70.0, cell = floor(place), chance = dice(ivec3(cell));
    vec3 star = 70.0 * normalize(cell + 0.25 + 0.5 * chance.yzx);
    float size = max(0.75 * length(fwidth(place)), 0.05), near = max(1.0 - distance(place, star) / size, 0.0);
    float brightness = step(chance.x, 0.22) * (0.05 + 1.3 * pow(chance.y, 9.0));
    return mix(vec3(0.7, 0.8, 1.0), vec3(1.0, 0.9, 0.75), chance.z) * brightness * near * near;
}

vec3 night_sky(vec3 ray, float moonward) {
    float seas = texture(noise_map, 5.0 * (ray.xy + ray.zz * vec2(1.0, -1.0))).r;
    vec3 moon = vec3(1.0, 0.98, 0.9) * (0.8 + 0.9 * smoothstep(0.38, 0.58, seas)) * min(12.0 * SUNLIGHT.r, 1.0);
    vec3 around = weather.z * stars(ray) * smoothstep(0.02, 0.25, ray.z) + 0.35 * SUNLIGHT * pow(moonward, 300.0);
    return mix(around, moon, smoothstep(0.99962, 0.99967, moonward));
}

void main() {
    vec3 ray = normalize(camera_forward
        + camera_right * camera_axes[0].w * v_screen.x + camera_up * camera_axes[1].w * v_screen.y);
    vec3 light = sky_colour(ray);
    float sunward = max(dot(ray, sun.xyz), 1e-4);
    if (LAMPLIGHT > 0.0 && sun.w > 0.0) {
        light += night_sky(ray, sunward);
    } else {
        sunward = max(dot(ray, true_sun.xyz), 1e-4);
        light += SUNLIGHT * (0.3 * pow(sunward, 180.0) + 6.0 * smoothstep(0.9996, 0.9998, sunward));
    }

    // Clouds lie on a dome. Each is bright on the side where it thins out towards the sun.
    vec2 place = ray.xy / (max(ray.z, 0.0) + 0.16) * 0.13;
    float density = cloud_density(place);
    float beyond = cloud_density(place * 0.975 + 0.004 * sun.xy);
    float cover = smoothstep(0.545, 0.66, density + 0.4 * (weather.y - 0.5)) * smoothstep(0.01, 0.14, ray.z);
    float bright = clamp(0.85 + 4.0 * (density - beyond) - 2.0 * (density - 0.58), 0.0, 1.0);
    vec3 cloud = mix(CLOUD_SHADE, CLOUD_LIGHT, bright);
    light = mix(light, cloud, 0.95 * cover * (1.0 - 0.5 * LAMPLIGHT * smoothstep(0.97, 0.999, sunward)));

    // A little noise hides the steps between neighbouring shades of blue.
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5;
    pixel = vec4(to_screen(light) + dither / 255.0, 1.0);
}
