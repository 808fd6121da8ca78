/* What the library's files share. It has no physics and no rules: it checks its arguments, and
 * calls the compiled entries with the words that `api/scene/calls.py` has put in the scene. */
#ifndef HAIRPIN_SCENE_H
#define HAIRPIN_SCENE_H

#include <stdbool.h>
#include <stddef.h>

#include "entries.h"

#define HAIRPIN_API HP_EXPORT
#include "hairpin.h"

/* An array of one dimension, as jit/words.py lays it out. */
typedef struct {
    int64_t unused[2], size, item_size, data, length, stride;
} array;

/* `pack/scene_library.py` writes this: the entries, the roots, some records, and the limits. */
#include "scene_layout.h"

/* One use of a list whose length follows a counter. */
typedef struct {
    array words, counter;
    int64_t base, each, most, row_size;
} growing;

/* An array that a snapshot holds. If `count` is not empty, it says how many rows are in use. */
typedef struct {
    array bytes;
    int64_t row_size;
    array count;
} saved;

enum { DIGEST_SIZE = 32 };

/* The start of a scene's file, and of a snapshot. */
typedef struct {
    char magic[8];
    int64_t size;
    uint8_t digest[DIGEST_SIZE];   /* of all that follows it */
    uint8_t identity[DIGEST_SIZE]; /* a scene's build, or the digest of a snapshot's scene */
} envelope;

/* The image follows this, at the next multiple of ALIGNMENT. */
struct hairpin_scene {
    const hairpin_scene *self; /* so that memory that was moved, or never opened, is refused */
    const hp_entry *entries;
    const scene_roots *roots;
    uint8_t digest[DIGEST_SIZE];
    int64_t results[3]; /* of the last entry called */
};

#define DATA(type, root) ((type *)(uintptr_t)(root).data)
#define ROOT(scene, type, name) DATA(type, (scene)->roots->name)
#define STATE(scene) ROOT(scene, scene_state, scene)

/* Leave the function if this gives an error. */
#define TRY(status)                                                                                \
    do {                                                                                           \
        const int32_t error_ = (status);                                                           \
        if (error_ < 0) {                                                                          \
            return error_;                                                                         \
        }                                                                                          \
    } while (0)

#define REQUIRE(condition, error) TRY((condition) ? 0 : (error))

/* Call an entry with its last arguments as words, and give the first of its results. */
#define CALL(scene, entry, ...)                                                                    \
    call_entry(scene, entry, (const int64_t[]){__VA_ARGS__},                                       \
               sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

/* The words of an array of one dimension. */
#define ARRAY(items, count)                                                                        \
    0, 0, (count), sizeof *(items), word_of_pointer(items), (count), sizeof *(items)

/* The words of an array of two. */
#define TABLE(items, rows, width)                                                                  \
    0, 0, (int64_t)(rows) * (width), sizeof *(items), word_of_pointer(items), (rows), (width),     \
        (width) * sizeof *(items), sizeof *(items)

static inline int64_t word_of_pointer(const void *pointer) { return (int64_t)(uintptr_t)pointer; }

static inline int64_t word_of(double number) {
    const union {
        double number;
        int64_t word;
    } bits = {number};
    return bits.word;
}

static inline bool has_race(const hairpin_scene *scene) {
    return scene->roots->entrants.length > 0;
}

/* These three are false for NaN. */
static inline bool is_between(double number, double low, double high) {
    return low <= number && number <= high;
}

static inline bool is_finite(double number) {
    return is_between(number, -__DBL_MAX__, __DBL_MAX__);
}

static inline bool are_within(const double *numbers, int64_t count, double bound) {
    bool all = true;
    for (int64_t n = 0; n < count; n++) {
        all &= is_between(numbers[n], -bound, bound);
    }
    return all;
}

static inline bool is_flag(int32_t value) { return value == 0 || value == 1; }

/* Whether `out`, with room for `capacity` elements, can take `count`. */
static inline int32_t check_room(const void *out, int32_t capacity, int64_t count) {
    REQUIRE(capacity >= 0, HAIRPIN_BAD_NUMBER);
    REQUIRE(out || !capacity, HAIRPIN_NULL_POINTER);
    return count <= capacity ? 0 : HAIRPIN_BUFFER_TOO_SMALL;
}

/* open.c */
int32_t check_scene(const hairpin_scene *scene);
int64_t call_entry(hairpin_scene *scene, int entry, const int64_t *last, int64_t count);

/* envelope.c */
void sha256(const void *bytes, size_t size, uint8_t digest[DIGEST_SIZE]);
void seal_envelope(uint8_t *bytes, int64_t size, const char *magic, const uint8_t *identity);
int32_t check_envelope(const uint8_t *bytes, int32_t size, const char *magic, envelope *found);
bool is_same(const void *one, const void *other, size_t size);
int64_t read_word(const uint8_t **at);

/* step.c */
int32_t bring_up_to_date(hairpin_scene *scene);
void line_up(hairpin_scene *scene);
int32_t rescue_entrants(hairpin_scene *scene);

/* cars.c */
int32_t choose_cars(hairpin_scene *scene, const int32_t *cars, int32_t count);
int32_t index_in_race(const hairpin_scene *scene, int32_t car);

#endif
