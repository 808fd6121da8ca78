/* Steps a scene, as the steppers of api/world/ and api/race/ do, and reports on its race. */
#include "scene.h"

/* Set the length of each list that has a row for each car, block or bucket. */
static void resize_lists(const hairpin_scene *scene) {
    const growing *const lists = ROOT(scene, growing, growing);
    const size_t count = (size_t)scene->roots->growing.length * sizeof(int64_t) / sizeof *lists;
    for (const growing *list = lists; list < lists + count; list++) {
        const int64_t wanted = list->base + list->each * *DATA(int64_t, list->counter);
        array *const words = DATA(array, list->words);
        words->length = wanted < list->most ? wanted : list->most;
        words->size = words->length * list->row_size;
    }
}

static void queue_events(hairpin_scene *scene) { call_entry(scene, QUEUE_EVENTS, NULL, 0); }

/* Check the scene, and catch up with its cars. To wait until now makes adding many of them quick.
 */
int32_t bring_up_to_date(hairpin_scene *scene) {
    TRY(check_scene(scene));
    if (STATE(scene)->is_stale) {
        call_entry(scene, LAY_OUT_WORLD, NULL, 0);
        if (has_race(scene)) {
            call_entry(scene, LAY_OUT_RACE, NULL, 0);
            queue_events(scene);
        }
        resize_lists(scene);
        STATE(scene)->is_stale = false;
    }
    return 0;
}

/* Returns the number of ticks taken. */
static int64_t run_ticks(hairpin_scene *scene, int64_t flags, int64_t first_step, int64_t count) {
    const int64_t epoch = word_of(STATE(scene)->epoch), until = word_of(__builtin_inf());
    const int64_t *const no_samplers = scene->results;
    return CALL(scene, RUN_TICKS, flags, epoch, first_step, count, until, TABLE(no_samplers, 0, 2));
}

/* Empty the race's buffer. If the rules stopped for want of room in it, let them go on. */
static int32_t finish_ticks(hairpin_scene *scene) {
    for (;;) {
        const int64_t wanted = ROOT(scene, event_header, event_header)->wanted;
        queue_events(scene);
        if (!wanted) {
            return 0;
        }
        REQUIRE(wanted <= scene->roots->event_rows.length, HAIRPIN_TOO_CROWDED);
        run_ticks(scene, TICK_RULES, STATE(scene)->steps - 1, 1);
    }
}

/* Until the start, have timing begin from where the cars now stand. */
void line_up(hairpin_scene *scene) {
    if (ROOT(scene, race_header, race)->count) {
        run_ticks(scene, TICK_LINE_UP, 0, 0);
        ROOT(scene, event_header, event_header)->count = 0;
    }
}

/* Those that have asked for it. */
int32_t rescue_entrants(hairpin_scene *scene) {
    run_ticks(scene, TICK_RESCUE, 0, 0);
    return finish_ticks(scene);
}

static bool is_finished(hairpin_scene *scene) {
    hairpin_info info = {0};
    CALL(scene, READ_PROGRESS, ARRAY(&info, 1));
    return info.finished;
}

/* One compiled call, which ends early when there are events to take away. */
static int32_t take_some_steps(hairpin_scene *scene, int32_t most, int64_t options) {
    scene_state *const state = STATE(scene);
    trigger_header *const triggers = ROOT(scene, trigger_header, trigger_header);
    const int64_t taken =
        has_race(scene) ? run_ticks(scene, TICK_WHOLE_TICK | options, state->steps, most)
                        : CALL(scene, STEP_WITH_CONTACT, word_of(state->epoch), state->steps, most);
    const bool is_crowded = triggers->wanted > 0;
    state->steps += taken;
    triggers->wanted = 0;
    if (is_crowded && has_race(scene)) {
        run_ticks(scene, TICK_MONITOR | TICK_RULES, state->steps - 1, 1);
    }
    TRY(finish_ticks(scene));
    return is_crowded ? HAIRPIN_TOO_CROWDED : (int32_t)taken;
}

static int32_t take_steps(hairpin_scene *scene, int32_t count, int64_t options) {
    TRY(bring_up_to_date(scene));
    REQUIRE(count >= 0, HAIRPIN_BAD_NUMBER);
    int32_t taken = 0;
    STATE(scene)->pose_lag = 0.0;
    while (taken < count && !(options & TICK_STOP_AT_END && is_finished(scene))) {
        const int32_t some = take_some_steps(scene, count - taken, options);
        TRY(some);
        taken += some;
    }
    return taken;
}

int32_t hairpin_step(hairpin_scene *scene, int32_t count) { return take_steps(scene, count, 0); }

int32_t hairpin_run(hairpin_scene *scene, int32_t count) {
    return take_steps(scene, count, TICK_STOP_AT_END);
}

int32_t hairpin_advance(hairpin_scene *scene, double frame_seconds) {
    TRY(check_scene(scene));
    REQUIRE(is_finite(frame_seconds), HAIRPIN_BAD_NUMBER);
    const int64_t due = CALL(scene, BEGIN_FRAME, word_of(frame_seconds));
    const int32_t taken = hairpin_step(scene, (int32_t)due);
    STATE(scene)->pose_lag = 1.0 - STATE(scene)->remainder;
    return taken;
}

int32_t hairpin_read_info(hairpin_scene *scene, hairpin_info *out) {
    TRY(bring_up_to_date(scene));
    REQUIRE(out, HAIRPIN_NULL_POINTER);
    const scene_roots *const roots = scene->roots;
    const scene_state *const state = STATE(scene);
    *out = (hairpin_info){
        .hz = state->hz,
        .pose_lag = state->pose_lag,
        .cars = (int32_t)state->cars,
        .max_cars = (int32_t)roots->slots.length,
        .triggers = (int32_t)DATA(trigger_header, roots->trigger_header)->count,
        .max_triggers = (int32_t)roots->triggers.length,
        .props = (int32_t)(roots->props.length + roots->platforms.length),
        .kinds = (int32_t)roots->descriptions.length,
        .race_cars = (int32_t)roots->entrants.length,
        .laps = (int32_t)DATA(timing_header, roots->timing)->laps,
        .events = (int32_t)state->events + (state->lost_events > 0),
    };
    CALL(scene, READ_PROGRESS, ARRAY(out, 1));
    return 0;
}

int32_t hairpin_read_standings(hairpin_scene *scene, hairpin_standing *out, int32_t capacity) {
    TRY(bring_up_to_date(scene));
    const int64_t count = scene->roots->entrants.length;
    TRY(check_room(out, capacity, count));
    if (count) {
        line_up(scene);
        CALL(scene, READ_STANDINGS, ARRAY(out, count));
    }
    return (int32_t)count;
}

int32_t hairpin_read_lap_times(hairpin_scene *scene, int32_t car, double *out, int32_t capacity) {
    TRY(check_scene(scene));
    const int32_t entrant = index_in_race(scene, car);
    TRY(entrant);
    TRY(check_room(out, capacity, 0));
    const int64_t count = CALL(scene, READ_LAP_TIMES, entrant, ARRAY(out, capacity));
    return count <= capacity ? (int32_t)count : HAIRPIN_BUFFER_TOO_SMALL;
}

int32_t hairpin_read_events(hairpin_scene *scene, hairpin_event *out, int32_t capacity) {
    TRY(bring_up_to_date(scene));
    TRY(check_room(out, capacity, 0));
    return (int32_t)CALL(scene, READ_EVENTS, ARRAY(out, capacity));
}
