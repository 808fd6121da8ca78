// Sun, sky, lamps, shadows and haze, for anything solid.
#include "air"
#include "lamps"

uniform sampler2DShadow shadow_map;

// The share of the sun that reaches a point, by the finest cascade that holds it.
float sunshine(vec3 position, vec3 normal) {
    vec3 turned = mat3(to_light) * position;
    float index = shadow_shape.x - 1.0;
    vec4 cascade = cascades[2];
    for (int finer = 1; finer >= 0; finer--) {
        vec3 away = (turned - cascades[finer].xyz) * cascades[finer].w;
        if (dot(away.xy, away.xy) < 0.96) {
            cascade = cascades[finer];
            index = float(finer);
        }
    }
    // Stepping off the surface by a texel or two stops it from shading itself.
    float texel = 2.0 / (cascade.w * shadow_shape.y);
    vec3 away = turned + mat3(to_light) * normal * (1.8 * texel) - cascade.xyz;
    vec2 across = away.xy * cascade.w;
    float depth = 0.5 - 0.5 * (away.z + 0.5 * texel) / shadow_shape.z;
    vec2 squeeze = vec2(1.0 / shadow_shape.x, 1.0);
    vec3 place = vec3((0.5 + 0.5 * across + vec2(index, 0.0)) * squeeze, min(depth, 1.0));
    vec2 spread = squeeze * (0.6 / shadow_shape.y);
    float lit = textureLod(shadow_map, place + vec3(spread, 0.0), 0.0)
        + textureLod(shadow_map, place - vec3(spread, 0.0), 0.0)
        + textureLod(shadow_map, place + vec3(spread.x, -spread.y, 0.0), 0.0)
        + textureLod(shadow_map, place - vec3(spread.x, -spread.y, 0.0), 0.0);
    float fade = index == shadow_shape.x - 1.0 ? smoothstep(0.7, 0.98, dot(across, across)) : 0.0;
    return mix(0.25 * lit, 1.0, fade);
}

// The pixel for a surface of this sRGB colour.
vec3 shade(vec3 albedo, vec3 position, vec3 normal, float gloss, float glow) {
    float range = length(position);
    vec3 ray = position / range;
    float facing = max(dot(normal, sun.xyz), 0.0);
    float lit = sunshine(position, normal);
    vec3 ambient = mix(GROUNDLIGHT, SKYLIGHT, 0.5 + 0.5 * normal.z);
    if (LAMPLIGHT > 0.0) ambient += lamplight(position, normal);
    vec3 light = to_linear(albedo) * (ambient + SUNLIGHT * facing * lit + 4.0 * glow);

    // A glossy surface mirrors the sky, and more so at a glancing angle (Schlick's formula).
    vec3 bounced = reflect(ray, normal);
    float glancing = 1.0 - abs(dot(ray, normal));
    float fresnel = 0.04 + 0.7 * glancing * glancing * glancing * glancing * glancing;
    vec3 mirrored = mix(0.6 * GROUNDLIGHT, sky_colour(bounced), smoothstep(-0.15, 0.02, bounced.z));
    light = mix(light, mirrored, fresnel * gloss);
    float glint = pow(max(dot(bounced, sun.xyz), 1e-4), 6.0 + 110.0 * gloss * gloss);
    light += SUNLIGHT * glint * gloss * 0.5 * lit * min(4.0 * facing, 1.0);

    float haze = 1.0 - exp(-length(position * vec3(1.0, 1.0, 0.3)) * weather.x);
    if (camera_axes[1].w == 0.0) haze = 0.0;  // an orthographic view is a map
    return to_screen(mix(light, sky_colour(vec3(ray.xy, 0.06)) * 0.88, haze * haze * 0.35 + haze * 0.6));
}
