// A theme's grass and land: a part of scenery.frag. Only the theme's own pattern is compiled, and
// LAWN_COLOUR, LAND_COLOUR, PATCH_COLOUR and ROCK_COLOUR are defined from its `Land`.

float steepness(vec4 medium) {
    return 1.0 - smoothstep(0.68, 0.82, abs(normalize(v_normal).z) + 0.05 * medium.g);
}

vec3 turf(vec4 fine, vec4 medium, vec4 broad) {
    float dryness = 0.5 * broad.r + 0.35 * medium.g;
    return LAWN_COLOUR * (1.0 + dryness * vec3(0.17, 0.07, 0.02) + 0.10 * fine.g + 0.10 * fine.b);
}

vec3 mown(vec3 colour, vec2 map) {
    return colour * (0.98 + 0.09 * stripes((map.x + map.y) / 16.0, 0.5));
}

vec3 rock(vec4 fine, vec4 medium) {
    return ROCK_COLOUR * (1.0 + 0.2 * medium.g + 0.1 * fine.g);
}

float far_woods(vec4 country, vec4 broad) {
    return smoothstep(0.05, 0.2, country.r + 0.1 * broad.g) * smoothstep(250.0, 700.0, v_place.x);
}

#if defined(MEADOW)

// Meadows lie near the track, and a patchwork of crops and woods beyond.
vec3 country(vec2 map, vec4 fine, vec4 medium, vec4 broad) {
    vec3 colour = turf(fine, medium, broad);
    if (v_look == LAWN) return mown(colour, map);
    vec4 wide = noise(turned(map) / 4096.0);
    vec3 wild = colour * (vec3(1.0, 0.95, 0.92) + wide.a * vec3(0.17, 0.06, 0.05));
    wild = mix(wild, PATCH_COLOUR * (1.0 + 0.3 * broad.g), far_woods(wide, broad));
    wild = mix(wild, rock(fine, medium), steepness(medium));
    return mix(colour, wild, smoothstep(2.0, 12.0, v_place.x));
}

#elif defined(DUNES)

// Rippled sand, with patches of hardpan and specks of scrub. Grass grows in dry tufts.
vec3 country(vec2 map, vec4 fine, vec4 medium, vec4 broad) {
    vec3 sand = LAND_COLOUR * (1.0 + 0.04 * fine.b + 0.04 * medium.g);
    float tufts = smoothstep(-0.9, 0.3, 0.6 * fine.g + 0.7 * medium.g + 0.4 * broad.r);
    if (v_look == LAWN) return mix(0.9 * sand, turf(fine, medium, broad), 0.25 + 0.75 * tufts);
    float hardpan = smoothstep(-0.1, 0.5, broad.r + 0.6 * noise(turned(map) / 4096.0).r + 0.15 * medium.g);
    sand *= 0.96 + 0.08 * stripes((map.x + 0.5 * map.y) / 2.0 + 2.0 * medium.a, 0.5);
    vec3 wild = mix(sand, PATCH_COLOUR * (1.0 + 0.08 * fine.g + 0.06 * medium.g), 0.8 * hardpan);
    wild = mix(wild, 0.8 * LAWN_COLOUR, smoothstep(0.7, 0.9, medium.g + 0.25 * fine.g));
    return mix(wild, rock(fine, medium), steepness(medium));
}

#elif defined(SNOWFIELD)

// Grass shows through the snow, so that it is not taken for a surface of snow.
vec3 country(vec2 map, vec4 fine, vec4 medium, vec4 broad) {
    vec3 snow = LAND_COLOUR * (1.0 + 0.015 * fine.b + (medium.r + 0.5 * broad.g) * vec3(0.05, 0.04, 0.02));
    float tufts = smoothstep(-0.1, 1.0, 0.45 * fine.g + 0.5 * fine.b + 0.6 * medium.g);
    if (v_look == LAWN) return mix(snow, turf(fine, medium, broad), 0.1 + 0.75 * tufts);
    float woods = far_woods(noise(turned(map) / 4096.0), broad) * (0.55 + 0.4 * broad.g);
    return mix(mix(snow, PATCH_COLOUR, woods), rock(fine, medium), steepness(medium));
}

#elif defined(STREETS)

// Paved blocks between streets, which are BLOCK apart and STREET wide.
vec3 country(vec2 map, vec4 fine, vec4 medium, vec4 broad) {
    if (v_look == LAWN) return mown(turf(fine, medium, broad), map);
    vec2 corner = (map + 0.5 * STREET) / BLOCK;
    vec2 street = vec2(stripes(corner.x, STREET / BLOCK), stripes(corner.y, STREET / BLOCK));
    vec2 line = vec2(stripes(map.x / BLOCK + 0.002, 0.004), stripes(map.y / BLOCK + 0.002, 0.004));
    float joints = max(stripes(map.x / 2.0, 0.04), stripes(map.y / 2.0, 0.04));
    vec3 asphalt = mix(PATCH_COLOUR, WHITE, line.x * (1.0 - street.y) + line.y * (1.0 - street.x));
    float is_street = max(street.x, street.y) * smoothstep(5.0, 7.0, v_place.x);
    vec3 colour = mix(LAND_COLOUR * (1.0 - 0.2 * joints), asphalt, is_street);
    return colour * (1.0 + 0.05 * fine.b + 0.05 * medium.g + 0.06 * broad.r);
}

#endif
