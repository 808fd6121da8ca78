#include "dice"
#include "light"
#include "looks"
#include "patterns"

uniform sampler2D noise_map;
uniform sampler2DArray signs;

in vec3 v_position, v_normal;
in vec4 v_place;
flat in vec4 v_finish;
flat in int v_look;
out vec4 pixel;

const vec3 WHITE = vec3(0.86, 0.86, 0.84);
const float BOARD_LENGTH = 6.0, BOARDS_IN_A_ROW = 5.0, BOARD_PICTURES = 6.0;

// Cloudy, mottled, grainy and rolling noise, each from about -1 to 1.
vec4 noise(vec2 place) {
    return 4.0 * texture(noise_map, place) - 2.0;
}

// Whole-number turns keep a texture seamless where the map wraps, and hide its repeats.
vec2 turned(vec2 place) {
    return vec2(2.0 * place.x + place.y, 2.0 * place.y - place.x);
}

vec3 road(vec3 colour) {
    float streaks = noise(vec2(v_place.x / 256.0, v_place.w / 6.0)).g;
    float worn = exp(-0.3 * v_place.w * v_place.w);
    if (v_look == TRAIL) {
        float rut = abs(v_place.w) - 0.85;
        return colour * (1.0 + 0.09 * streaks - 0.14 * exp(-3.0 * rut * rut));
    }
    colour *= 1.0 + 0.04 * streaks - worn * (0.15 + 0.06 * streaks);
    return mix(colour, WHITE, band(v_place.y, 0.1, 0.28) + band(v_place.z, 0.1, 0.28));
}

#include "land"

vec3 ground(vec3 colour) {
    vec2 map = on_map(v_position);
    vec4 fine = noise(map / 4.0), medium = noise(turned(map) / 64.0), broad = noise(map / 256.0);
    if (v_look >= LAWN) return country(map, fine, medium, broad);
    if (v_look == KERB) colour = mix(colour, WHITE, stripes(v_place.x / 3.0, 0.5));
    if (v_look == ROAD || v_look == TRAIL) colour = road(colour);
    if (v_look == PAD) {
        vec2 lines = vec2(stripes(map.x / 8.0 + 0.005, 0.01), stripes(map.y / 8.0 + 0.005, 0.01));
        colour = mix(colour, WHITE, 0.5 * max(lines.x, lines.y));
    }
    float rough = v_look == LOOSE || v_look == TRAIL ? 1.9 : 1.0;
    return colour * (1.0 + rough * (0.075 * fine.b + 0.02 * fine.g + 0.03 * medium.g + 0.03 * broad.r));
}

// Rows of boards take turns with steel rails.
vec3 wall(vec3 colour) {
    float along = v_place.x / BOARD_LENGTH, up = v_place.y;
    float row = floor(along / BOARDS_IN_A_ROW);
    vec3 board = texture(signs, vec3(along, 1.0 - up, mod(floor(row / 3.0) * 5.0 + row, BOARD_PICTURES))).rgb;
    float rails = band(up, 0.2, 0.98), posts = stripes(v_place.x / 3.0, 0.05);
    vec3 steel = vec3(0.66, 0.69, 0.72) * (1.0 - 0.22 * stripes(up * 7.7, 0.45) - 0.3 * stripes(up * 3.85 + 0.3, 0.1));
    colour = mix(0.7 * colour, steel, rails) * (1.0 - 0.3 * posts);
    colour = v_place.z > 0.5 && mod(row, 3.0) < 1.5 ? board : colour;
    return colour * (0.8 + 0.2 * smoothstep(0.0, 0.3, up));
}

// By day the glass mirrors the sky. By night some rooms are lit, and most shops.
vec3 windows(vec3 colour, out float gloss, out float glow) {
    float share = v_place.w, up = v_place.y, is_shop = step(up, 1.0);
    float across = mix(share, 0.88, is_shop * step(0.1, share));
    float glass = stripes(v_place.x - 0.5 + 0.5 * across, across) * stripes(up - 0.25, 0.6) * step(0.0, up);
    int building = int(v_place.z * 4096.0 + 0.01);
    vec3 room = dice(ivec3(floor(v_place.xy), building)), storey = dice(ivec3(floor(up), 7, building));
    float busy = 0.12 + 0.35 * fract(v_place.z * 7.0) + 0.6 * step(0.88, storey.x) + 0.4 * is_shop;
    float blur = smoothstep(0.5, 1.6, max(footprint(v_place.x), footprint(up)));
    float lit = LAMPLIGHT * mix(step(room.x, busy) * (0.35 + 0.65 * room.y), 0.2, blur);
    vec3 lamp = mix(vec3(1.0, 0.78, 0.45), vec3(0.72, 0.87, 1.0), step(0.9, 0.5 * room.z + 0.8 * v_place.z));
    gloss = glass * (1.0 - lit);
    glow = 0.3 * lit * glass;
    vec3 pane = vec3(0.2, 0.28, 0.36) * (0.8 + 0.4 * mix(room.z, 0.5, blur));
    return mix(colour, mix(pane, lamp, min(3.0 * lit, 1.0)), glass);
}

void main() {
    vec3 colour = v_finish.rgb;
    float gloss = v_finish.a, glow = 0.0, opacity = 1.0;
    // The ground has a program of its own, since a software driver runs every branch for every pixel.
#ifdef IS_GROUND
    colour = ground(colour);
#else
    if (v_look == WALL) {
        colour = wall(colour);
    } else if (v_look == SIGN) {
        colour = texture(signs, vec3(v_place.x, 1.0 - v_place.y, v_place.z)).rgb;
        glow = 0.06;
    } else if (v_look == LAMP) {
        bool is_green = v_place.x < 0.5;
        glow = is_green ? start_lights.y : step(v_place.x - 0.5, start_lights.x);
        colour = (is_green ? vec3(0.1, 1.0, 0.25) : vec3(1.0, 0.09, 0.06)) * mix(0.2, 1.0, glow);
#ifdef IS_TOWN
    } else if (v_look == WINDOWS) {
        colour = windows(colour, gloss, glow);
    } else if (v_look == LIGHT) {
        glow = v_place.x * LAMPLIGHT;
#endif
    } else if (v_look != PLAIN) {
        opacity = 0.92 * band(v_place.x, -v_place.z, v_place.z) * band(v_place.y, -v_place.w, v_place.w);
        float x = stripes(v_place.x + 0.75, 0.5), y = stripes(v_place.y, 0.5);
        if (v_look == CHEQUER) colour = mix(colour, vec3(0.1), x + y - 2.0 * x * y);
    }
#endif
    // The ground is lit from above. Anything else is lit on the side that is seen.
    bool is_turned = v_look < PAINT && dot(v_normal, v_position) > 0.0;
    if (camera_axes[1].w == 0.0) is_turned = v_look < PAINT && dot(v_normal, camera_forward) > 0.0;
    vec3 normal = normalize(is_turned ? -v_normal : v_normal);
    pixel = vec4(shade(colour, v_position, normal, gloss, glow), opacity);
}
