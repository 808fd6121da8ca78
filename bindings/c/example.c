/* Runs a saved race as a game would, frame by frame, and prints what `hairpin race --json` does.
 *
 *     example [SCENE]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "hairpin.h"

enum { STEPS_IN_A_FRAME = 2, EVENTS_AT_ONCE = 64 };

static void fail(const char *message) {
    (void)fprintf(stderr, "example: %s\n", message);
    exit(EXIT_FAILURE);
}

/* Passes on a count or an id, and stops at an error. */
static int32_t check(int32_t result) {
    if (result < 0) {
        fail(hairpin_message(result));
    }
    return result;
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) {
        fail("out of memory");
    }
    return memory;
}

/* The scene is one block of memory, so `free` closes it. */
static hairpin_scene *open_scene(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (size < 0 || size >= INT32_MAX || fseek(file, 0, SEEK_SET) != 0) {
        fail("that file can't be read as a scene");
    }
    void *bytes = allocate((size_t)size, 1);
    const int32_t count = (int32_t)fread(bytes, 1, (size_t)size, file);
    (void)fclose(file);

    const int32_t needed = check(hairpin_memory_needed(bytes, count));
    hairpin_scene *scene = allocate((size_t)needed, 1);
    check(hairpin_open(scene, needed, bytes, count));
    free(bytes);
    return scene;
}

/* A game would play sounds and show notices here. This tells of the chequered flag. */
static void handle_events(hairpin_scene *scene, int32_t flag) {
    hairpin_event events[EVENTS_AT_ONCE];
    int32_t count = 0;
    while ((count = check(hairpin_read_events(scene, events, EVENTS_AT_ONCE))) > 0) {
        for (const hairpin_event *event = events; event < events + count; event++) {
            if (event->kind == flag) {
                const char *name = hairpin_name(scene, HAIRPIN_CAR_NAMES, event->car);
                (void)fprintf(stderr, "%s takes the flag at %.3f s\n", name, event->time);
            }
        }
    }
}

static void print_text(const char *key, const char *text) {
    printf(text ? ", \"%s\": \"" : ", \"%s\": null", key);
    for (const char *at = text; at && *at; at++) {
        const int needs_escape = *at == '"' || *at == '\\' || (unsigned char)*at < ' ';
        printf(needs_escape ? "\\u%04x" : "%c", *at);
    }
    printf("%s", text ? "\"" : "");
}

static void print_number(const char *key, double number) {
    printf(isnan(number) ? ", \"%s\": null" : ", \"%s\": %.3f", key, number);
}

static void print_result(hairpin_scene *scene, const hairpin_standing *row) {
    static const char *const statuses[] = {"running", "finished", "retired"};
    printf("  {\"rank\": %d, \"car\": %d", row->rank, row->car);
    print_text("name", hairpin_name(scene, HAIRPIN_CAR_NAMES, row->car));
    print_text("status", statuses[row->status]);
    printf(", \"laps\": %d", row->laps);
    print_number("distance_m", row->distance);
    print_number("total_s", row->total_time);
    print_number("penalty_s", row->penalty);
    print_number("gap_s", row->gap);
    printf(", \"laps_behind\": %d", row->laps_behind);
    print_number("best_lap_s", row->best_lap);

    double *times = allocate((size_t)row->laps, sizeof *times);
    const int32_t laps = check(hairpin_read_lap_times(scene, row->car, times, row->laps));
    printf(", \"lap_times_s\": [");
    for (int32_t lap = 0; lap < laps; lap++) {
        printf("%s%.3f", lap ? ", " : "", times[lap]);
    }
    printf("]");
    free(times);

    print_number("off_track_s", row->off_track_time);
    printf(", \"contacts\": %d, \"rescues\": %d", row->contacts, row->rescues);
    print_text("reason", hairpin_name(scene, HAIRPIN_TEXTS, row->reason));
    printf("}");
}

int main(int count, char **arguments) {
    hairpin_scene *scene = open_scene(count > 1 ? arguments[1] : "race.scene");
    hairpin_info info;
    check(hairpin_read_info(scene, &info));
    if (!info.laps) {
        fail("this scene is not a race with an end");
    }

    /* A game calls `hairpin_advance` with each frame's time. This stops at the very last step. */
    const int32_t flag = check(hairpin_find_name(scene, HAIRPIN_EVENT_NAMES, "chequered_flag"));
    while (check(hairpin_run(scene, STEPS_IN_A_FRAME)) > 0) {
        handle_events(scene, flag);
    }

    char hash[HAIRPIN_HASH_SIZE];
    check(hairpin_state_hash(scene, hash));
    check(hairpin_read_info(scene, &info));
    hairpin_standing *rows = allocate((size_t)info.race_cars, sizeof *rows);
    check(hairpin_read_standings(scene, rows, info.race_cars));
    printf("{\"laps\": %d, \"simulated_s\": %.17g", info.laps, info.time);
    print_text("state_hash", hash);
    printf(", \"results\": [\n");
    for (int32_t n = 0; n < info.race_cars; n++) {
        print_result(scene, rows + n);
        printf("%s\n", n + 1 < info.race_cars ? "," : "");
    }
    printf("]}\n");
    free(rows);
    free(scene);
    return EXIT_SUCCESS;
}
