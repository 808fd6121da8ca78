// The colours of daylight, and the way from light to a pixel.
#include "scene"

const vec3 SUNLIGHT = vec3(1.00, 0.89, 0.72) * 1.55;
const vec3 ZENITH = vec3(0.06, 0.21, 0.66);
const vec3 HORIZON = vec3(0.58, 0.74, 0.95);

vec3 sky_colour(vec3 direction) {
    float low = 1.0 / (1.0 + 5.5 * max(direction.z, 0.0));
    float sunward = max(dot(direction, sun.xyz), 0.0);
    sunward *= sunward;
    return mix(ZENITH, HORIZON, low * sqrt(low)) + vec3(0.42, 0.30, 0.12) * sunward * sunward * low;
}

// A gamma of 2 is close to sRGB's, and far cheaper.
vec3 to_linear(vec3 colour) {
    return colour * colour;
}

// Highlights roll off instead of clipping, and the middle tones gain a little contrast.
vec3 to_screen(vec3 light) {
    vec3 squared = light * light;
    vec3 shown = sqrt(light * inversesqrt(sqrt(1.0 + squared * squared) * 0.92));
    shown = min(shown, 1.0);
    return mix(shown, shown * shown * (3.0 - 2.0 * shown), 0.22);
}
