/* Opens a scene's file, which api/scene/image.py describes, and looks up its names. */
#include "scene.h"

enum { WORD = sizeof(int64_t), SECTION_WORDS = 2, POINTER_WORDS = 3, CALL_WORDS = 2 };

static const char BUILD[DIGEST_SIZE] = SCENE_BUILD;

/* A file whose tables have been checked. */
typedef struct {
    envelope envelope;
    int64_t image_size, sections, pointers, calls;
    const uint8_t *tables, *data;
} scene_file;

const char *hairpin_build(void) { return BUILD; }

const char *hairpin_message(int32_t error) {
    switch (error) {
    case HAIRPIN_NULL_POINTER: return "a pointer is null";
    case HAIRPIN_BAD_NUMBER: return "a number is NaN, infinite or out of range";
    case HAIRPIN_BUFFER_TOO_SMALL: return "the buffer is too small for the answer";
    case HAIRPIN_WRONG_FORMAT:
        return "these bytes are not a hairpin scene, or not a snapshot of one";
    case HAIRPIN_CUT_SHORT: return "this scene or snapshot is cut short";
    case HAIRPIN_CORRUPT: return "this scene or snapshot is corrupt";
    case HAIRPIN_OTHER_BUILD:
        return "this scene is from another build of hairpin: export the scene and the library "
               "together";
    case HAIRPIN_OTHER_SCENE: return "this snapshot is of another scene, or from another build";
    case HAIRPIN_BAD_MEMORY:
        return "the memory is too small, is not aligned to 8 bytes, or overlaps the scene's bytes";
    case HAIRPIN_NOT_OPEN: return "this scene has not been opened, or its memory has moved";
    case HAIRPIN_NO_SUCH_CAR: return "there is no car with that id";
    case HAIRPIN_NO_SUCH_TRIGGER: return "there is no trigger with that id";
    case HAIRPIN_NO_SUCH_NAME: return "the scene has no such name";
    case HAIRPIN_NO_GROUND: return "there is no ground there for a car to stand on";
    case HAIRPIN_TOO_MANY_CARS:
        return "the scene has no room for another car: save it with a larger max_cars";
    case HAIRPIN_TOO_MANY_TRIGGERS:
        return "the scene has no room for another trigger: save it with a larger max_triggers";
    case HAIRPIN_TOO_CROWDED:
        return "a step had too many cars in triggers, or too many events: save the scene with a "
               "larger max_triggers";
    case HAIRPIN_NOT_IN_RACE: return "that car is not in a race";
    case HAIRPIN_NO_COMPUTER_DRIVER:
        return "that car was saved with no computer driver to hand it to";
    default: return error < 0 ? "an unknown error" : "no error";
    }
}

static bool lies_within(const scene_file *file, int64_t offset, int64_t size) {
    return offset >= 0 && offset <= file->image_size && size >= 0 &&
           size <= file->image_size - offset;
}

static bool is_word(const scene_file *file, int64_t offset) {
    return lies_within(file, offset, WORD) && offset % WORD == 0;
}

/* `left` is the number of bytes after the header. */
static bool check_tables(scene_file *file, int64_t left) {
    const int64_t counts[] = {file->sections, file->pointers, file->calls};
    const int64_t widths[] = {SECTION_WORDS, POINTER_WORDS, CALL_WORDS};
    for (int n = 0; n < 3; n++) {
        if (counts[n] < 0 || counts[n] > left / (widths[n] * WORD)) {
            return false;
        }
        left -= counts[n] * widths[n] * WORD;
    }
    const uint8_t *at = file->tables;
    for (int64_t n = 0; n < file->sections; n++) {
        const int64_t offset = read_word(&at), size = read_word(&at);
        if (!lies_within(file, offset, size) || size > left) {
            return false;
        }
        left -= size;
    }
    bool is_sound = left == 0;
    for (int64_t n = 0; n < file->pointers; n++) {
        const int64_t word = read_word(&at), offset = read_word(&at), size = read_word(&at);
        is_sound &= is_word(file, word) && lies_within(file, offset, size);
    }
    for (int64_t n = 0; n < file->calls; n++) {
        const int64_t word = read_word(&at), entry = read_word(&at);
        is_sound &= is_word(file, word) && entry >= 0 && entry < HP_ENTRY_COUNT;
    }
    file->data = at;
    return is_sound;
}

static int32_t read_file(const uint8_t *bytes, int32_t size, scene_file *file) {
    TRY(check_envelope(bytes, size, SCENE_MAGIC, &file->envelope));
    REQUIRE(is_same(file->envelope.identity, BUILD, DIGEST_SIZE), HAIRPIN_OTHER_BUILD);
    const int64_t left = size - (int64_t)sizeof(envelope) - 4 * (int64_t)WORD;
    REQUIRE(left >= 0, HAIRPIN_CORRUPT);
    const uint8_t *at = bytes + sizeof(envelope);
    file->image_size = read_word(&at);
    file->sections = read_word(&at);
    file->pointers = read_word(&at);
    file->calls = read_word(&at);
    file->tables = at;
    REQUIRE(file->image_size >= (int64_t)sizeof(scene_roots), HAIRPIN_CORRUPT);
    REQUIRE(file->image_size <= MAX_IMAGE_BYTES && check_tables(file, left), HAIRPIN_CORRUPT);
    return (int32_t)(sizeof(hairpin_scene) + ALIGNMENT + file->image_size);
}

int32_t hairpin_memory_needed(const void *bytes, int32_t size) {
    scene_file file;
    return read_file(bytes, size, &file);
}

static void load_image(const scene_file *file, const hp_entry *entries, uint8_t *image) {
    const uint8_t *at = file->tables, *data = file->data;
    int64_t *const words = (void *)image;
    __builtin_memset(image, 0, (size_t)file->image_size);
    for (int64_t n = 0; n < file->sections; n++) {
        const int64_t offset = read_word(&at), size = read_word(&at);
        __builtin_memcpy(image + offset, data, (size_t)size);
        data += size;
    }
    for (int64_t n = 0; n < file->pointers; n++) {
        const int64_t word = read_word(&at), offset = read_word(&at);
        words[word / WORD] = word_of_pointer(image + offset);
        at += WORD;
    }
    for (int64_t n = 0; n < file->calls; n++) {
        const int64_t word = read_word(&at), entry = read_word(&at);
        words[word / WORD] = (int64_t)(uintptr_t)entries[entry].code;
    }
}

int32_t hairpin_open(hairpin_scene *scene, int32_t memory_size, const void *bytes, int32_t size) {
    scene_file file;
    const int32_t needed = read_file(bytes, size, &file);
    TRY(needed);
    REQUIRE(scene, HAIRPIN_NULL_POINTER);
    const uintptr_t start = (uintptr_t)scene, given = (uintptr_t)bytes;
    const bool is_apart =
        start < given ? given - start >= (uintptr_t)needed : start - given >= (uintptr_t)size;
    REQUIRE(memory_size >= needed && start % WORD == 0 && is_apart, HAIRPIN_BAD_MEMORY);

    uint8_t *image = (uint8_t *)(scene + 1);
    image += -(uintptr_t)image % ALIGNMENT;
    *scene = (hairpin_scene){.self = scene, .entries = hp_entries(), .roots = (const void *)image};
    __builtin_memcpy(scene->digest, file.envelope.digest, DIGEST_SIZE);
    load_image(&file, scene->entries, image);
    return 0;
}

int32_t check_scene(const hairpin_scene *scene) {
    REQUIRE(scene, HAIRPIN_NULL_POINTER);
    return (uintptr_t)scene % WORD == 0 && scene->self == scene ? 0 : HAIRPIN_NOT_OPEN;
}

int64_t call_entry(hairpin_scene *scene, int entry, const int64_t *last, int64_t count) {
    const array arguments = ROOT(scene, array, calls)[entry];
    int64_t *const words = DATA(int64_t, arguments);
    for (int64_t n = 0; n < count; n++) {
        words[arguments.length - count + n] = last[n];
    }
    scene->entries[entry].call(words, scene->results);
    return scene->results[0];
}

int32_t hairpin_count_names(hairpin_scene *scene, int32_t table) {
    TRY(check_scene(scene));
    REQUIRE(table >= 0 && table < scene->roots->first_names.length - 1, HAIRPIN_BAD_NUMBER);
    const int64_t *const firsts = ROOT(scene, int64_t, first_names);
    return (int32_t)(firsts[table + 1] - firsts[table]);
}

const char *hairpin_name(hairpin_scene *scene, int32_t table, int32_t index) {
    if (index < 0 || index >= hairpin_count_names(scene, table)) {
        return NULL;
    }
    const int64_t name = ROOT(scene, int64_t, first_names)[table] + index;
    return ROOT(scene, char, name_text) + ROOT(scene, int64_t, name_starts)[name];
}

static bool is_same_text(const char *one, const char *other) {
    while (*one && *one == *other) {
        one++, other++;
    }
    return *one == *other;
}

int32_t hairpin_find_name(hairpin_scene *scene, int32_t table, const char *name) {
    const int32_t count = hairpin_count_names(scene, table);
    TRY(count);
    REQUIRE(name, HAIRPIN_NULL_POINTER);
    for (int32_t index = 0; index < count; index++) {
        const char *const known = hairpin_name(scene, table, index);
        if (known && is_same_text(known, name)) {
            return index;
        }
    }
    return HAIRPIN_NO_SUCH_NAME;
}
