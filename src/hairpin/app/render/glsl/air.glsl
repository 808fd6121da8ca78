// The colours of daylight, and the way from light to a pixel.
#include "scene"

#define SUNLIGHT sky[0].rgb
#define ZENITH sky[1].rgb
#define HORIZON sky[2].rgb
#define SUN_GLOW sky[3].rgb
#define SKYLIGHT sky[4].rgb
#define CLOUD_SHADE sky[5].rgb
#define CLOUD_LIGHT sky[6].rgb
#define GROUNDLIGHT bounce.rgb

vec3 sky_colour(vec3 direction) {
    float low = 1.0 / (1.0 + 5.5 * max(direction.z, 0.0));
    float sunward = max(dot(direction, true_sun.xyz), 0.0);
    sunward *= sunward;
    return mix(ZENITH, HORIZON, low * sqrt(low)) + SUN_GLOW * sunward * sunward * low;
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
