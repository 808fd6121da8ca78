/* Adds, controls and reads a scene's cars. */
#include "scene.h"

/* Make these the cars that the next entry is about. Returns how many wheels they have. */
int32_t choose_cars(hairpin_scene *scene, const int32_t *cars, int32_t count) {
    TRY(check_scene(scene));
    REQUIRE(count >= 0 && count <= scene->roots->chosen.length, HAIRPIN_BAD_NUMBER);
    REQUIRE(cars || !count, HAIRPIN_NULL_POINTER);
    const int64_t wheels = CALL(scene, CHOOSE_CARS, ARRAY(cars, count));
    return wheels < 0 ? HAIRPIN_NO_SUCH_CAR : (int32_t)wheels;
}

int32_t index_in_race(const hairpin_scene *scene, int32_t car) {
    REQUIRE(car >= 0 && car < STATE(scene)->next_id, HAIRPIN_NO_SUCH_CAR);
    REQUIRE(car < scene->roots->index_of_id.length, HAIRPIN_NOT_IN_RACE);
    const int64_t index = ROOT(scene, int64_t, index_of_id)[car];
    return index < 0 ? HAIRPIN_NOT_IN_RACE : (int32_t)index;
}

static int32_t check_kind(const hairpin_scene *scene, int32_t kind) {
    TRY(check_scene(scene));
    return kind >= 0 && kind < scene->roots->descriptions.length ? 0 : HAIRPIN_BAD_NUMBER;
}

int32_t hairpin_read_kind(hairpin_scene *scene, int32_t kind, hairpin_kind *out) {
    TRY(check_kind(scene, kind));
    REQUIRE(out, HAIRPIN_NULL_POINTER);
    *out = ROOT(scene, hairpin_kind, descriptions)[kind];
    return 0;
}

int32_t hairpin_read_cars(hairpin_scene *scene, hairpin_car *out, int32_t capacity) {
    TRY(check_scene(scene));
    const int64_t count = STATE(scene)->cars;
    TRY(check_room(out, capacity, count));
    CALL(scene, READ_CARS, ARRAY(out, count));
    return (int32_t)count;
}

static int32_t find_footing(hairpin_scene *scene, const hairpin_start *start) {
    REQUIRE(start, HAIRPIN_NULL_POINTER);
    const bool is_sound = are_within(start->position, 3, MAX_COORDINATE) &&
                          is_finite(start->heading) && are_within(&start->speed, 1, MAX_SPEED) &&
                          is_flag(start->ghost) && start->group >= 0;
    REQUIRE(is_sound, HAIRPIN_BAD_NUMBER);
    return CALL(scene, FIND_FOOTING, ARRAY(start, 1)) ? 0 : HAIRPIN_NO_GROUND;
}

int32_t hairpin_add_car(hairpin_scene *scene, int32_t kind, const hairpin_start *start) {
    TRY(check_kind(scene, kind));
    TRY(find_footing(scene, start));
    const scene_state *const state = STATE(scene);
    REQUIRE(state->cars < scene->roots->slots.length && state->next_id < INT32_MAX,
            HAIRPIN_TOO_MANY_CARS);
    const int64_t car = CALL(scene, ADD_CAR, kind);
    CALL(scene, STAND_CAR, ARRAY(start, 1));
    return (int32_t)car;
}

int32_t hairpin_remove_car(hairpin_scene *scene, int32_t car) {
    TRY(choose_cars(scene, &car, 1));
    call_entry(scene, REMOVE_CAR, NULL, 0);
    return 0;
}

int32_t hairpin_reset_car(hairpin_scene *scene, int32_t car, const hairpin_start *start) {
    TRY(choose_cars(scene, &car, 1));
    TRY(find_footing(scene, start));
    CALL(scene, STAND_CAR, ARRAY(start, 1));
    return 0;
}

int32_t hairpin_rescue(hairpin_scene *scene, int32_t car) {
    TRY(bring_up_to_date(scene));
    TRY(choose_cars(scene, &car, 1));
    const int32_t entrant = index_in_race(scene, car);
    if (entrant >= 0 && CALL(scene, ASK_FOR_RESCUE, entrant)) {
        line_up(scene);
        return rescue_entrants(scene);
    }
    hairpin_start here = {0};
    CALL(scene, FIND_STANCE, ARRAY(&here, 1));
    return hairpin_reset_car(scene, car, &here);
}

int32_t hairpin_set_driver(hairpin_scene *scene, int32_t car, int32_t driver) {
    TRY(choose_cars(scene, &car, 1));
    const int32_t entrant = index_in_race(scene, car);
    TRY(entrant);
    REQUIRE(driver == HAIRPIN_PLAYER || driver == HAIRPIN_COMPUTER, HAIRPIN_BAD_NUMBER);
    REQUIRE(CALL(scene, SET_DRIVER, entrant, driver == HAIRPIN_COMPUTER),
            HAIRPIN_NO_COMPUTER_DRIVER);
    STATE(scene)->is_stale = true;
    return 0;
}

/* `n` counts among the chosen cars. */
static bool are_sound(const hairpin_scene *scene, const hairpin_controls *given, int32_t n) {
    const int32_t gear_flags = given->flags & ~HAIRPIN_STEER_BY_ANGLE;
    if (!is_finite(given->throttle) || !is_finite(given->brake) || !is_finite(given->steer) ||
        !is_finite(given->handbrake) || !is_finite(given->clutch)) {
        return false;
    }
    if (gear_flags != HAIRPIN_HOLD_GEAR) {
        return gear_flags == 0 || gear_flags == HAIRPIN_AUTOMATIC_GEAR;
    }
    const int64_t kind = ROOT(scene, int64_t, kinds)[ROOT(scene, int64_t, chosen)[n]];
    return given->gear >= -1 && given->gear <= ROOT(scene, hairpin_kind, descriptions)[kind].gears;
}

int32_t hairpin_set_controls(hairpin_scene *scene, const int32_t *cars, int32_t count,
                             const hairpin_controls *controls) {
    TRY(choose_cars(scene, cars, count));
    REQUIRE(controls || !count, HAIRPIN_NULL_POINTER);
    for (int32_t n = 0; n < count; n++) {
        REQUIRE(are_sound(scene, controls + n, n), HAIRPIN_BAD_NUMBER);
    }
    CALL(scene, SET_CONTROLS, ARRAY(controls, count));
    return 0;
}

static const int64_t *chosen_slot(const hairpin_scene *scene) {
    return ROOT(scene, int64_t, slots) + ROOT(scene, int64_t, chosen)[0];
}

int32_t hairpin_add_effect(hairpin_scene *scene, int32_t car, const hairpin_effect *effect) {
    TRY(choose_cars(scene, &car, 1));
    REQUIRE(effect, HAIRPIN_NULL_POINTER);
    static const double ranges[][2] = EFFECT_RANGES;
    const double row[] = {effect->seconds, effect->power, effect->grip,
                          effect->drag,    effect->push,  effect->spin};
    enum { WIDTH = sizeof row / sizeof *row };
    _Static_assert(sizeof ranges == 2 * sizeof row, "an effect has a range for each number");
    for (int n = 0; n < WIDTH; n++) {
        REQUIRE(is_between(row[n], ranges[n][0], ranges[n][1]), HAIRPIN_BAD_NUMBER);
    }
    const int64_t *const slot = chosen_slot(scene);
    CALL(scene, ADD_EFFECTS, ARRAY(slot, 1), TABLE(row, 1, WIDTH));
    return 0;
}

int32_t hairpin_clear_effects(hairpin_scene *scene, int32_t car) {
    TRY(choose_cars(scene, &car, 1));
    const int64_t *const slot = chosen_slot(scene);
    CALL(scene, CLEAR_EFFECTS, ARRAY(slot, 1));
    return 0;
}

int32_t hairpin_read_poses(hairpin_scene *scene, const int32_t *cars, int32_t count,
                           hairpin_pose *out) {
    TRY(choose_cars(scene, cars, count));
    TRY(check_room(out, count, count));
    CALL(scene, READ_POSES, ARRAY(out, count));
    return count;
}

int32_t hairpin_read_wheels(hairpin_scene *scene, const int32_t *cars, int32_t count,
                            hairpin_pose *out, int32_t capacity) {
    const int32_t wheels = choose_cars(scene, cars, count);
    TRY(wheels);
    TRY(check_room(out, capacity, wheels));
    CALL(scene, READ_WHEELS, count, ARRAY(out, wheels));
    return wheels;
}

int32_t hairpin_read(hairpin_scene *scene, int32_t reading, const int32_t *cars, int32_t count,
                     double *out, int32_t capacity) {
    static const int8_t widths[] = READING_WIDTHS;
    const int32_t wheels = choose_cars(scene, cars, count);
    TRY(wheels);
    REQUIRE(reading >= 0 && reading < (int32_t)sizeof widths, HAIRPIN_BAD_NUMBER);
    const bool of_wheels = reading >= FIRST_WHEEL_READING;
    const int32_t numbers = (of_wheels ? wheels : count) * widths[reading];
    TRY(check_room(out, capacity, numbers));
    CALL(scene, READ_VALUES, reading, of_wheels, count, ARRAY(out, numbers));
    return numbers;
}
