/* A scene's props, triggers and rays, and the conversion of axes. */
#include "scene.h"

int32_t hairpin_read_props(hairpin_scene *scene, hairpin_prop *out, int32_t capacity) {
    TRY(check_scene(scene));
    const int64_t count = scene->roots->props.length + scene->roots->platforms.length;
    TRY(check_room(out, capacity, count));
    CALL(scene, READ_PROPS, ARRAY(out, count));
    return (int32_t)count;
}

static int32_t check_trigger(const hairpin_scene *scene, const hairpin_trigger *trigger) {
    TRY(check_scene(scene));
    REQUIRE(trigger, HAIRPIN_NULL_POINTER);
    bool is_sphere = is_between(trigger->radius, LEAST_TRIGGER, MAX_TRIGGER);
    bool is_box = trigger->radius == 0.0;
    for (int axis = 0; axis < 3; axis++) {
        is_sphere &= trigger->size[axis] == 0.0;
        is_box &= is_between(trigger->size[axis], LEAST_TRIGGER, MAX_TRIGGER);
    }
    const bool is_sound =
        (is_sphere || is_box) && are_within(trigger->position, 3, MAX_COORDINATE) &&
        are_within(trigger->velocity, 3, MAX_SPEED) && is_finite(trigger->heading) &&
        is_between(trigger->appeal, -1.0, 1.0) && is_flag(trigger->disabled);
    return is_sound ? 0 : HAIRPIN_BAD_NUMBER;
}

/* Returns its row. */
static int32_t find_trigger(hairpin_scene *scene, int32_t id) {
    TRY(check_scene(scene));
    const int64_t row = CALL(scene, CHOOSE_TRIGGER, id);
    return row < 0 ? HAIRPIN_NO_SUCH_TRIGGER : (int32_t)row;
}

int32_t hairpin_add_trigger(hairpin_scene *scene, const hairpin_trigger *trigger) {
    TRY(check_trigger(scene, trigger));
    const trigger_header *const header = ROOT(scene, trigger_header, trigger_header);
    REQUIRE(header->next_id < INT32_MAX, HAIRPIN_TOO_MANY_TRIGGERS);
    const int64_t id = call_entry(scene, ADD_TRIGGER, NULL, 0);
    REQUIRE(id >= 0, HAIRPIN_TOO_MANY_TRIGGERS);
    CALL(scene, WRITE_TRIGGER, header->count - 1, ARRAY(trigger, 1));
    return (int32_t)id;
}

int32_t hairpin_read_trigger(hairpin_scene *scene, int32_t id, hairpin_trigger *out) {
    const int32_t row = find_trigger(scene, id);
    TRY(row);
    REQUIRE(out, HAIRPIN_NULL_POINTER);
    CALL(scene, READ_TRIGGERS, row, ARRAY(out, 1));
    return 0;
}

int32_t hairpin_read_triggers(hairpin_scene *scene, hairpin_trigger *out, int32_t capacity) {
    TRY(check_scene(scene));
    const int64_t count = ROOT(scene, trigger_header, trigger_header)->count;
    TRY(check_room(out, capacity, count));
    CALL(scene, READ_TRIGGERS, 0, ARRAY(out, count));
    return (int32_t)count;
}

int32_t hairpin_set_trigger(hairpin_scene *scene, const hairpin_trigger *trigger) {
    TRY(check_trigger(scene, trigger));
    const int32_t row = find_trigger(scene, trigger->id);
    TRY(row);
    CALL(scene, WRITE_TRIGGER, row, ARRAY(trigger, 1));
    return 0;
}

int32_t hairpin_remove_trigger(hairpin_scene *scene, int32_t id) {
    const int32_t row = find_trigger(scene, id);
    TRY(row);
    CALL(scene, REMOVE_TRIGGER, row);
    return 0;
}

int32_t hairpin_cast_ray(hairpin_scene *scene, const hairpin_ray *ray, hairpin_hit *out) {
    TRY(bring_up_to_date(scene));
    REQUIRE(ray && out, HAIRPIN_NULL_POINTER);
    const bool is_sound = are_within(ray->origin, 3, MAX_COORDINATE) &&
                          are_within(ray->direction, 3, MAX_COORDINATE) &&
                          !are_within(ray->direction, 3, 0.0) &&
                          is_between(ray->reach, 0.0, MAX_REACH) && ray->ignored_bodies >= 0 &&
                          ray->ignored_bodies < 2 << HAIRPIN_GROUND;
    REQUIRE(is_sound, HAIRPIN_BAD_NUMBER);
    TRY(choose_cars(scene, &ray->ignored_car, ray->ignored_car != -1));
    return (int32_t)CALL(scene, CAST_RAY, ARRAY(ray, 1), ARRAY(out, 1));
}

int32_t hairpin_convert(hairpin_scene *scene, int32_t axes, int32_t quantity, int32_t inverse,
                        double *numbers, int32_t count) {
    static const int8_t widths[] = QUANTITY_WIDTHS;
    const int32_t known = hairpin_count_names(scene, HAIRPIN_AXES_NAMES),
                  quantities = sizeof widths;
    TRY(known);
    REQUIRE(axes >= 0 && axes < known && quantity >= 0 && quantity < quantities && is_flag(inverse),
            HAIRPIN_BAD_NUMBER);
    TRY(check_room(numbers, count, count));
    const int64_t size = (int64_t)count * widths[quantity];
    REQUIRE(are_within(numbers, size, __DBL_MAX__), HAIRPIN_BAD_NUMBER);
    const int32_t map = (2 * axes + inverse) * quantities + quantity;
    CALL(scene, CONVERT, map, widths[quantity], ARRAY(numbers, size));
    return count;
}
