#include "air"

uniform sampler2D noise_map;
in vec2 v_screen;
out vec4 pixel;

float cloud_density(vec2 place) {
    return texture(noise_map, place).r + 0.22 * (texture(noise_map, place * 3.7).g - 0.5);
}

void main() {
    vec3 ray = normalize(camera_forward
        + camera_right * camera_axes[0].w * v_screen.x + camera_up * camera_axes[1].w * v_screen.y);
    vec3 light = sky_colour(ray);
    float sunward = max(dot(ray, sun.xyz), 1e-4);
    light += SUNLIGHT * (0.3 * pow(sunward, 180.0) + 6.0 * smoothstep(0.9996, 0.9998, sunward));

    // Clouds lie on a dome. Each is bright on the side where it thins out towards the sun.
    vec2 place = ray.xy / (max(ray.z, 0.0) + 0.16) * 0.13;
    float density = cloud_density(place);
    float beyond = cloud_density(place * 0.975 + 0.004 * sun.xy);
    float cover = smoothstep(0.545, 0.66, density) * smoothstep(0.01, 0.14, ray.z);
    float bright = clamp(0.85 + 4.0 * (density - beyond) - 2.0 * (density - 0.58), 0.0, 1.0);
    vec3 cloud = mix(vec3(0.56, 0.63, 0.78), vec3(1.25, 1.2, 1.12), bright);
    light = mix(light, cloud, 0.95 * cover);

    // A little noise hides the steps between neighbouring shades of blue.
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5;
    pixel = vec4(to_screen(light) + dither / 255.0, 1.0);
}
