// What every shader knows of the pass being drawn. Positions are relative to the camera.
layout(std140) uniform Scene {
    mat4 view_projection;
    mat4 to_light;        // turns a position so that z points at the sun
    vec4 cascades[3];     // each shadow map's centre, so turned, and one over its radius
    vec4 camera_axes[3];  // right, up and forward. The first two w are the view's half-tangents
    vec4 eye_fraction;    // the camera's place is this, in metres...
    ivec4 eye_ticks;      // ...beyond a point of the scenery's lattice
    vec4 sun;             // towards the sun, or by night the moon. Its w is 1 for the moon
    vec4 shadow_shape;    // the number of cascades, texels across each, and half their depth
    vec4 start_lights;    // how many red ones are lit, and 1 if the green ones are
    vec4 sky[7];          // the colours of `Sky`, in content/scenery/daylight.py
    vec4 true_sun;        // towards the sun, even when it has set
    vec4 bounce;          // the light from the ground
    vec4 smoke_tint;      // a factor on the colour of what is drawn unshaded
    vec4 weather;         // 1 over the haze's distance, cloudiness, starlight, and lamplight
    vec4 lamp_corner;     // of the light map, and how many cars have their headlamps on
    vec4 lamp_scale;      // 1 over the light map's size, and the time in seconds
    vec4 headlamps[16];   // each car's nose and brightness, and then its direction and length
};
#ifdef LAMPS_OFF  // a software driver pays even for a branch that no pixel takes
#define LAMPLIGHT 0.0
#else
#define LAMPLIGHT weather.w
#endif
#define camera_right camera_axes[0].xyz
#define camera_up camera_axes[1].xyz
#define camera_forward camera_axes[2].xyz

const float TICK = 1.0 / 1024.0;  // metres between the lattice's points

// Whole numbers subtract exactly, so the result is as precise at any distance from the origin.
vec3 from_camera(ivec3 ticks) {
    return vec3(ticks - eye_ticks.xyz) * TICK - eye_fraction.xyz;
}

// A place on the map, for textures. It is kept small by dropping multiples of 4,096 m.
vec2 on_map(vec3 position) {
    return position.xy + eye_fraction.xy + vec2(eye_ticks.xy & 0x3FFFFF) * TICK;
}
