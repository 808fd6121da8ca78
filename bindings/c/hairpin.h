/* hairpin's car physics, computer drivers and race rules, with no Python.
 *
 * A *scene* is a race, or a bare world, that was set up in Python and saved with `save_scene` or
 * `hairpin export`. This library opens one and runs it, and gives the same bits as Python does.
 *
 *     int32_t needed = hairpin_memory_needed(bytes, size);
 *     hairpin_scene *scene = malloc(needed);
 *     hairpin_open(scene, needed, bytes, size);
 *     hairpin_set_driver(scene, me, HAIRPIN_PLAYER);
 *     // In each frame:
 *     hairpin_set_controls(scene, &me, 1, &controls);
 *     hairpin_advance(scene, frame_seconds);
 *     hairpin_read_poses(scene, cars, car_count, poses);
 *     // At the end:
 *     free(scene);
 *
 * Memory and threads. The library allocates nothing, has no global state and calls no C library.
 * A scene is one block of the caller's memory, which must not move. There is nothing to close. Any
 * number of scenes may be open, each used by one thread at a time. No call keeps a pointer that it
 * is given. A call needs up to 64 kB of stack.
 *
 * Errors. A function that returns `int32_t` gives 0, a count or an id, or else a negative
 * `hairpin_error`, which `hairpin_message` explains. A call that fails changes nothing, unless its
 * comment says so. A null pointer, NaN, infinity, or a number or an id out of range is refused.
 *
 * Arrays. `capacity` is the number of elements that `out` has room for. If it is too few, the call
 * fails with HAIRPIN_BUFFER_TOO_SMALL. An array of no elements may be null.
 *
 * Units are SI, and angles are radians. Z is up, and a car faces its own +X with +Y to its left.
 * A quaternion is x, y, z, w. `hairpin_convert` gives an engine's own axes.
 *
 * A car is named by its id, as `car.id` in Python. A race's cars usually count from 0 in the order
 * of the grid. An id is never given to another car.
 *
 * Structs hold only `double` and `int32_t`, with no padding, so each has one layout on every
 * target. The WebAssembly module imports nothing. It exports these functions, `memory`, and
 * `__heap_base`, above which the memory is the host's.
 */
#ifndef HAIRPIN_H
#define HAIRPIN_H

#include <stdint.h>

#ifndef HAIRPIN_API
#define HAIRPIN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Errors ---------------------------------------------------------------------------------------*/

typedef enum hairpin_error {
    HAIRPIN_NULL_POINTER = -1,
    HAIRPIN_BAD_NUMBER = -2, /* NaN, infinite or out of range */
    HAIRPIN_BUFFER_TOO_SMALL = -3,
    HAIRPIN_WRONG_FORMAT = -4, /* the bytes are not a scene, or not a snapshot */
    HAIRPIN_CUT_SHORT = -5,
    HAIRPIN_CORRUPT = -6,
    HAIRPIN_OTHER_BUILD = -7,
    HAIRPIN_OTHER_SCENE = -8,
    HAIRPIN_BAD_MEMORY = -9, /* too little for the scene, or not aligned to 8 bytes */
    HAIRPIN_NOT_OPEN = -10,
    HAIRPIN_NO_SUCH_CAR = -11,
    HAIRPIN_NO_SUCH_TRIGGER = -12,
    HAIRPIN_NO_SUCH_NAME = -13,
    HAIRPIN_NO_GROUND = -14,
    HAIRPIN_TOO_MANY_CARS = -15,
    HAIRPIN_TOO_MANY_TRIGGERS = -16,
    HAIRPIN_TOO_CROWDED = -17, /* see `hairpin_step` */
    HAIRPIN_NOT_IN_RACE = -18,
    HAIRPIN_NO_COMPUTER_DRIVER = -19
} hairpin_error;

/* A sentence about an error. It is never null, and lasts for ever. */
HAIRPIN_API const char *hairpin_message(int32_t error);

/* Opening a scene ------------------------------------------------------------------------------*/

typedef struct hairpin_scene hairpin_scene;

/* Names this build of the library. A scene opens only in the build that it was saved for. */
HAIRPIN_API const char *hairpin_build(void);

/* How many bytes of memory the scene in `bytes` needs. It checks all that `hairpin_open` does. */
HAIRPIN_API int32_t hairpin_memory_needed(const void *bytes, int32_t size);

/* Make `memory_size` bytes at `scene` into an open scene. They must be aligned to 8 bytes, and
 * must not overlap `bytes`, which aren't needed afterwards. Open it again to restart a race.
 *
 * It checks the format, the length, the build, and a SHA-256 of the whole, so any damage is found.
 * It also checks that the header and the tables of offsets point only within the scene, so opening
 * is safe for any bytes at all. It does not check what the arrays hold, nor that each is the one
 * that the core expects. So a scene that was forged, with a checksum to match, can do anything once
 * it is used: trust a scene as you would a program. */
HAIRPIN_API int32_t hairpin_open(hairpin_scene *scene, int32_t memory_size, const void *bytes,
                                 int32_t size);

typedef struct hairpin_info {
    double time;      /* simulated seconds, as `world.time` */
    double race_time; /* seconds since the start: negative in the countdown, and 0 with no race */
    double hz;        /* steps in a simulated second */
    double pose_lag;  /* how far poses are behind the last step, as a share of a step */
    int32_t cars, max_cars;
    int32_t triggers, max_triggers;
    int32_t props;     /* with the platforms */
    int32_t kinds;     /* of car */
    int32_t race_cars; /* the rows of the standings: 0 if the scene is a bare world */
    int32_t laps;      /* of the race: 0 if it has no end */
    int32_t finished;  /* 1 once every car of the race has finished or retired */
    int32_t events;    /* that are waiting to be read */
} hairpin_info;

HAIRPIN_API int32_t hairpin_read_info(hairpin_scene *scene, hairpin_info *out);

/* Names ----------------------------------------------------------------------------------------*/

/* Each table counts from 0. `hairpin_tables.h`, which `hairpin export` writes, has the readings and
 * the kinds of event as enums. */
typedef enum hairpin_table {
    HAIRPIN_CAR_NAMES,     /* by id: the name in the race, or else "" */
    HAIRPIN_KIND_NAMES,    /* of the kinds of car, such as "Roadster" */
    HAIRPIN_TRIGGER_NAMES, /* by id, of those that were saved with the scene */
    HAIRPIN_SURFACE_NAMES, /* by the value of the reading "wheels.surface" */
    HAIRPIN_READING_NAMES, /* such as "speed" and "wheels.load" */
    HAIRPIN_EVENT_NAMES,   /* such as "lap" */
    HAIRPIN_VALUE_NAMES,   /* of an event's value n, at kind × HAIRPIN_EVENT_VALUES + n; or "" */
    HAIRPIN_TEXTS,         /* an event's "reason" or "hit", and the reason for a retirement */
    HAIRPIN_AXES_NAMES /* gltf, godot, unity, unreal, panda3d, screen, and any that were saved */
} hairpin_table;

/* How many names a table has. */
HAIRPIN_API int32_t hairpin_count_names(hairpin_scene *scene, int32_t table);

/* A name in UTF-8, which lasts as long as the scene. Null if there is none at that index. */
HAIRPIN_API const char *hairpin_name(hairpin_scene *scene, int32_t table, int32_t index);

/* The first index that has a name. */
HAIRPIN_API int32_t hairpin_find_name(hairpin_scene *scene, int32_t table, const char *name);

/* Time -----------------------------------------------------------------------------------------*/

/* Take `count` steps, and return how many that was.
 *
 * A scene has room for 16 overlaps of a car and a trigger for each car that it can hold, and one
 * for each trigger. A step with more is taken without its triggers, and then the call ends with
 * HAIRPIN_TOO_CROWDED. */
HAIRPIN_API int32_t hairpin_step(hairpin_scene *scene, int32_t count);

/* The same, but stop as soon as the race is finished. So 0 means that it is over. */
HAIRPIN_API int32_t hairpin_run(hairpin_scene *scene, int32_t count);

/* Keep up with a game's frames, and return the number of steps taken. A frame counts for at most a
 * quarter of a second, and what is left of a step is kept. Poses then lie between the last two
 * steps, so that motion is smooth. */
HAIRPIN_API int32_t hairpin_advance(hairpin_scene *scene, double frame_seconds);

/* Cars -----------------------------------------------------------------------------------------*/

#define HAIRPIN_MAX_WHEELS 8
#define HAIRPIN_HIGHEST 1e8 /* as a z, chooses the highest ground or platform */

/* A kind of car: one `CarSpec`. Wheels go from front to rear, left before right. */
typedef struct hairpin_kind {
    double size[3];   /* the length, width and height of its body's box */
    double centre[3]; /* of that box, from the centre of mass and in the car's frame */
    double mass;
    double wheel_radius[HAIRPIN_MAX_WHEELS];
    double wheel_width[HAIRPIN_MAX_WHEELS];
    int32_t wheels;
    int32_t gears; /* forward ones */
} hairpin_kind;

HAIRPIN_API int32_t hairpin_read_kind(hairpin_scene *scene, int32_t kind, hairpin_kind *out);

typedef enum hairpin_driver { HAIRPIN_PLAYER, HAIRPIN_COMPUTER } hairpin_driver;

typedef struct hairpin_car {
    int32_t id, kind;
    int32_t driver;  /* a `hairpin_driver` */
    int32_t in_race; /* 1 if it has a row in the standings */
    int32_t ghost;   /* 1 if it passes through cars and props, as it does once its race is over */
    int32_t group;   /* it meets only the cars and props with the same number */
} hairpin_car;

/* List the cars in order of id, and return how many there are. */
HAIRPIN_API int32_t hairpin_read_cars(hairpin_scene *scene, hairpin_car *out, int32_t capacity);

/* Where a car is to stand, settled on its springs. Zero is a sound value for every field. */
typedef struct hairpin_start {
    double position[3]; /* z only chooses the nearest deck of a bridge */
    double heading;     /* 0 along +X, and positive to the left */
    double speed;       /* with one, its wheels roll and a fitting gear is in */
    int32_t ghost, group;
} hairpin_start;

/* Add a car, as `world.add_car` does, and return its id. A race's own cars are entered in Python.
 * One that is added here isn't timed, but the computer drivers see it and it can be hit. */
HAIRPIN_API int32_t hairpin_add_car(hairpin_scene *scene, int32_t kind, const hairpin_start *start);

/* Take a car away. If it is in the race, it retires. */
HAIRPIN_API int32_t hairpin_remove_car(hairpin_scene *scene, int32_t car);

/* Stand a car somewhere else, as new. This sets its `ghost` and `group` too. */
HAIRPIN_API int32_t hairpin_reset_car(hairpin_scene *scene, int32_t car,
                                      const hairpin_start *start);

/* Stand a car of the race on clear road, no further on than it had got, as `race.rescue` does.
 * Any other car is stood upright where it is. */
HAIRPIN_API int32_t hairpin_rescue(hairpin_scene *scene, int32_t car);

/* Take a car of the race over from its computer driver, or hand it back: see `hairpin_driver`. Its
 * controls stay as they were, gear included. A restore doesn't undo this. */
HAIRPIN_API int32_t hairpin_set_driver(hairpin_scene *scene, int32_t car, int32_t driver);

typedef enum hairpin_control_flag {
    HAIRPIN_STEER_BY_ANGLE = 1, /* `steer` is the road wheels' mean angle, whatever the speed */
    HAIRPIN_HOLD_GEAR = 2,      /* select `gear`, and keep it */
    HAIRPIN_AUTOMATIC_GEAR = 4  /* hand the choice of gear back to the gearbox */
} hairpin_control_flag;

/* Pedals run from 0 to 1, and `steer` from -1 (right) to 1. Values beyond are clamped. */
typedef struct hairpin_controls {
    double throttle, brake, steer, handbrake, clutch;
    int32_t flags; /* with neither flag for the gear, that choice stays as it was */
    int32_t gear;  /* -1 is reverse, and 0 is neutral */
} hairpin_controls;

/* Give each of `count` cars its controls, which hold until they are changed. A computer driver
 * overwrites them. */
HAIRPIN_API int32_t hairpin_set_controls(hairpin_scene *scene, const int32_t *cars, int32_t count,
                                         const hairpin_controls *controls);

/* Changes how a car drives for a while, as `car.add_effect` does. Start from HAIRPIN_NO_EFFECT. */
typedef struct hairpin_effect {
    double seconds;
    double power, grip, drag; /* factors */
    double push;              /* m/s² along its nose */
    double spin;              /* rad/s to the left */
} hairpin_effect;

#define HAIRPIN_NO_EFFECT {0.0, 1.0, 1.0, 1.0, 0.0, 0.0}

HAIRPIN_API int32_t hairpin_add_effect(hairpin_scene *scene, int32_t car,
                                       const hairpin_effect *effect);
HAIRPIN_API int32_t hairpin_clear_effects(hairpin_scene *scene, int32_t car);

/* Poses and readings ---------------------------------------------------------------------------*/

/* In each of these calls, `count` is at most the scene's `max_cars`. */

typedef struct hairpin_pose {
    double position[3];
    double orientation[4];
} hairpin_pose;

/* Where to draw each of `count` cars: the pose of its centre of mass. */
HAIRPIN_API int32_t hairpin_read_poses(hairpin_scene *scene, const int32_t *cars, int32_t count,
                                       hairpin_pose *out);

/* Where to draw those cars' wheels, end to end. Returns how many there are. Each pose is of a hub,
 * in the world, steered and rolled about its own Y axis. */
HAIRPIN_API int32_t hairpin_read_wheels(hairpin_scene *scene, const int32_t *cars, int32_t count,
                                        hairpin_pose *out, int32_t capacity);

/* One reading of each of those cars, as of the last step, or of all their wheels end to end. A
 * vector is 3 numbers and a quaternion 4, and a bool is 0 or 1. Returns how many numbers it wrote.
 * The manual's reference describes each reading, under `Car` and `Wheel`. */
HAIRPIN_API int32_t hairpin_read(hairpin_scene *scene, int32_t reading, const int32_t *cars,
                                 int32_t count, double *out, int32_t capacity);

typedef enum hairpin_shape { HAIRPIN_BOX, HAIRPIN_CONE, HAIRPIN_SLAB } hairpin_shape;

typedef struct hairpin_prop {
    hairpin_pose pose; /* of a prop's centre of mass, or of the middle of a platform's top */
    double size[3];    /* its length, width and height */
    int32_t id;        /* props count from 0, and so do platforms */
    int32_t shape;     /* a `hairpin_shape`: a platform is a slab */
} hairpin_prop;

/* Where to draw the cones and boxes, and then the platforms. Returns how many there are. */
HAIRPIN_API int32_t hairpin_read_props(hairpin_scene *scene, hairpin_prop *out, int32_t capacity);

/* Standings and results ------------------------------------------------------------------------*/

typedef enum hairpin_status { HAIRPIN_RUNNING, HAIRPIN_FINISHED, HAIRPIN_RETIRED } hairpin_status;

/* A `Standing` and a `Result` in one. Times are to the millisecond, or NaN if there is none. */
typedef struct hairpin_standing {
    double progress;      /* metres since the start line: negative on the grid */
    double distance;      /* the same, as a result gives it: to the millimetre, and not negative */
    double fraction_done; /* of the race's distance, from 0 to 1 */
    double speed;
    double last_lap, best_lap, current_lap_time;
    double delta;      /* from its best lap, at this place: negative is faster */
    double total_time; /* with penalties */
    double penalty;
    double gap, interval;  /* to the leader, and to the car ahead */
    double off_track_time; /* with any wheel off the road */
    int32_t car;
    int32_t rank;   /* 1 for the leader */
    int32_t status; /* a `hairpin_status` */
    int32_t laps, laps_behind;
    int32_t current_lap_valid, off_track, wrong_way, short_cut, in_pits; /* each 0 or 1 */
    int32_t pit_stops, contacts, rescues;
    int32_t reason; /* why it retired, as an index of HAIRPIN_TEXTS; or -1 */
} hairpin_standing;

/* A row for each car of the race, leader first. Returns how many there are. Once the race is
 * finished, these are its results. */
HAIRPIN_API int32_t hairpin_read_standings(hairpin_scene *scene, hairpin_standing *out,
                                           int32_t capacity);

/* The time of each lap that a car has completed, oldest first: of its last 1,000 at most. Returns
 * how many there are. */
HAIRPIN_API int32_t hairpin_read_lap_times(hairpin_scene *scene, int32_t car, double *out,
                                           int32_t capacity);

/* Events ---------------------------------------------------------------------------------------*/

#define HAIRPIN_EVENT_VALUES 8
#define HAIRPIN_EVENTS_LOST (-1)

/* The manual lists each kind's values, and so does HAIRPIN_VALUE_NAMES: a "lap" has lap, lap_time,
 * valid and best. A point is three values, a car is its id or -1, and a text is its index in
 * HAIRPIN_TEXTS.
 *
 * "trigger_enter" and "trigger_exit" come for every car, with the trigger's id as their one value.
 * All other kinds come only for a race and its cars. Python holds a penalty or a retirement back
 * until the countdown ends, but here it comes at once. */
typedef struct hairpin_event {
    double time; /* the race's, to the millisecond; with no race, the world's */
    double values[HAIRPIN_EVENT_VALUES];
    int32_t kind; /* an index of HAIRPIN_EVENT_NAMES, or HAIRPIN_EVENTS_LOST */
    int32_t car;  /* or -1 */
} hairpin_event;

/* Take up to `capacity` of the oldest events, and return how many that was. Call it until it gives
 * 0. A scene keeps 16,384. If more wait than that, the oldest are dropped, and the next event that
 * you read is a HAIRPIN_EVENTS_LOST whose first value says how many. */
HAIRPIN_API int32_t hairpin_read_events(hairpin_scene *scene, hairpin_event *out, int32_t capacity);

/* Triggers and rays ----------------------------------------------------------------------------*/

/* A sphere, or an upright box, that stops nothing. Give a radius or a size, and leave the other 0.
 */
typedef struct hairpin_trigger {
    double position[3]; /* of its centre */
    double velocity[3]; /* it moves in a straight line, and meets the cars on its way */
    double size[3];
    double radius;
    double heading;
    double appeal;    /* computer drivers seek it or shun it, as this goes from 1 to -1 */
    int32_t id;       /* `hairpin_add_trigger` ignores this */
    int32_t disabled; /* while it is 1, no car is inside it and drivers ignore it */
} hairpin_trigger;

/* Returns its id. */
HAIRPIN_API int32_t hairpin_add_trigger(hairpin_scene *scene, const hairpin_trigger *trigger);
HAIRPIN_API int32_t hairpin_read_trigger(hairpin_scene *scene, int32_t id, hairpin_trigger *out);

/* List them in order of id, and return how many there are. */
HAIRPIN_API int32_t hairpin_read_triggers(hairpin_scene *scene, hairpin_trigger *out,
                                          int32_t capacity);

/* Move or change the one whose id is `trigger->id`. A new position is a jump, which meets no car.
 */
HAIRPIN_API int32_t hairpin_set_trigger(hairpin_scene *scene, const hairpin_trigger *trigger);

/* A car that is inside it gets no "trigger_exit". */
HAIRPIN_API int32_t hairpin_remove_trigger(hairpin_scene *scene, int32_t id);

typedef enum hairpin_body {
    HAIRPIN_CAR,
    HAIRPIN_PROP,
    HAIRPIN_PLATFORM,
    HAIRPIN_WALL,
    HAIRPIN_GROUND
} hairpin_body;

typedef struct hairpin_ray {
    double origin[3];
    double direction[3];    /* of any length but zero */
    double reach;           /* metres, up to 100,000 */
    int32_t ignored_car;    /* or -1. A ray also passes through a body that it starts in. */
    int32_t ignored_bodies; /* a bit for each kind, such as 1 << HAIRPIN_GROUND */
} hairpin_ray;

typedef struct hairpin_hit {
    double point[3];
    double normal[3]; /* on the ray's side */
    double distance;
    int32_t body; /* a `hairpin_body` */
    int32_t id;   /* among those of its kind, or -1 for the ground and a level's own mesh */
} hairpin_hit;

/* Find the first thing along a ray. Returns 1 for a hit, and 0 for none. */
HAIRPIN_API int32_t hairpin_cast_ray(hairpin_scene *scene, const hairpin_ray *ray,
                                     hairpin_hit *out);

/* Snapshots and the state's hash ---------------------------------------------------------------*/

/* How many bytes a snapshot would take now. */
HAIRPIN_API int32_t hairpin_snapshot_size(hairpin_scene *scene);

/* Copy the time, the cars, props and triggers, the drivers and the timing. Returns the size. */
HAIRPIN_API int32_t hairpin_snapshot(hairpin_scene *scene, void *out, int32_t capacity);

/* Go back to a snapshot of any scene that was opened from the same bytes, on any machine. From
 * there it goes on bit for bit. Events that were waiting still are. A snapshot is checked as a
 * scene is: damage is found, but a forgery is not, so take none from someone you don't trust. */
HAIRPIN_API int32_t hairpin_restore(hairpin_scene *scene, const void *bytes, int32_t size);

#define HAIRPIN_HASH_SIZE 65

/* Write `world.state_hash()`: 64 hexadecimal digits and a zero byte. */
HAIRPIN_API int32_t hairpin_state_hash(hairpin_scene *scene, char out[HAIRPIN_HASH_SIZE]);

/* Axes -----------------------------------------------------------------------------------------*/

/* What is converted, as by the methods of `hp.Axes`. */
typedef enum hairpin_quantity {
    HAIRPIN_POSITION,    /* 3 numbers: a place */
    HAIRPIN_VECTOR,      /* 3: a velocity or an offset, which is turned and scaled */
    HAIRPIN_DIRECTION,   /* 3: a normal, which keeps its length */
    HAIRPIN_SPIN,        /* 3: an angular velocity, which reverses in a mirror */
    HAIRPIN_ORIENTATION, /* 4: turns a model that faces as that engine's models do */
    HAIRPIN_POSE         /* 7: a position and an orientation, as in a `hairpin_pose` */
} hairpin_quantity;

/* Convert `count` quantities in place, from hairpin's axes and units to an engine's; or, if
 * `inverse` is 1, back. `axes` is an index of HAIRPIN_AXES_NAMES. */
HAIRPIN_API int32_t hairpin_convert(hairpin_scene *scene, int32_t axes, int32_t quantity,
                                    int32_t inverse, double *numbers, int32_t count);

#ifdef __cplusplus
}
#endif

#endif
