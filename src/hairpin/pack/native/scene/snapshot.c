/* Snapshots, and the state's hash.
 *
 * A snapshot is an envelope and then each of the scene's `saved` arrays: the number of its rows
 * that are in use, and those rows. It holds no address, so it can be restored anywhere.
 */
#include "scene.h"

static const char MAGIC[8] = "HPSNAP";

static const saved *first_saved(const hairpin_scene *scene) { return ROOT(scene, saved, saved); }

static const saved *end_of_saved(const hairpin_scene *scene) {
    return (const void *)(ROOT(scene, int64_t, saved) + scene->roots->saved.length);
}

static int64_t all_rows(const saved *one) { return one->bytes.length / one->row_size; }

static int64_t rows_in_use(const saved *one) {
    return one->count.length ? *DATA(int64_t, one->count) : all_rows(one);
}

int32_t hairpin_snapshot_size(hairpin_scene *scene) {
    TRY(check_scene(scene));
    int64_t size = sizeof(envelope);
    for (const saved *one = first_saved(scene); one < end_of_saved(scene); one++) {
        size += (int64_t)sizeof(int64_t) + rows_in_use(one) * one->row_size;
    }
    return (int32_t)size;
}

int32_t hairpin_snapshot(hairpin_scene *scene, void *out, int32_t capacity) {
    TRY(bring_up_to_date(scene));
    const int32_t size = hairpin_snapshot_size(scene);
    REQUIRE(out, HAIRPIN_NULL_POINTER);
    TRY(check_room(out, capacity, size));
    line_up(scene);
    CALL(scene, COPY_STATES, false);
    uint8_t *at = (uint8_t *)out + sizeof(envelope);
    for (const saved *one = first_saved(scene); one < end_of_saved(scene); one++) {
        const int64_t rows = rows_in_use(one);
        __builtin_memcpy(at, &rows, sizeof rows);
        __builtin_memcpy(at + sizeof rows, DATA(uint8_t, one->bytes),
                         (size_t)(rows * one->row_size));
        at += sizeof rows + rows * one->row_size;
    }
    seal_envelope(out, size, MAGIC, scene->digest);
    return size;
}

/* Whether the bytes from `at` to `end` hold just the rows that they say, and those all fit. */
static bool has_sound_rows(const hairpin_scene *scene, const uint8_t *at, const uint8_t *end) {
    for (const saved *one = first_saved(scene); one < end_of_saved(scene); one++) {
        if (end - at < (ptrdiff_t)sizeof(int64_t)) {
            return false;
        }
        const int64_t rows = read_word(&at), least = one->count.length ? 0 : all_rows(one);
        if (rows < least || rows > all_rows(one) || rows * one->row_size > end - at) {
            return false;
        }
        at += rows * one->row_size;
    }
    return at == end;
}

int32_t hairpin_restore(hairpin_scene *scene, const void *bytes, int32_t size) {
    envelope found;
    TRY(check_scene(scene));
    TRY(check_envelope(bytes, size, MAGIC, &found));
    REQUIRE(is_same(found.identity, scene->digest, DIGEST_SIZE), HAIRPIN_OTHER_SCENE);
    const uint8_t *at = (const uint8_t *)bytes + sizeof found;
    REQUIRE(has_sound_rows(scene, at, (const uint8_t *)bytes + size), HAIRPIN_CORRUPT);
    for (const saved *one = first_saved(scene); one < end_of_saved(scene); one++) {
        const int64_t rows = read_word(&at);
        __builtin_memcpy(DATA(uint8_t, one->bytes), at, (size_t)(rows * one->row_size));
        at += rows * one->row_size;
        if (one->count.length) {
            *DATA(int64_t, one->count) = rows;
        }
    }
    CALL(scene, COPY_STATES, true);
    return 0;
}

int32_t hairpin_state_hash(hairpin_scene *scene, char out[HAIRPIN_HASH_SIZE]) {
    TRY(check_scene(scene));
    REQUIRE(out, HAIRPIN_NULL_POINTER);
    uint8_t digest[DIGEST_SIZE];
    const int64_t count = call_entry(scene, LIST_STATE, NULL, 0);
    sha256(ROOT(scene, double, numbers), (size_t)count * sizeof(double), digest);
    for (int n = 0; n < DIGEST_SIZE; n++) {
        *out++ = "0123456789abcdef"[digest[n] >> 4];
        *out++ = "0123456789abcdef"[digest[n] & 15];
    }
    *out = '\0';
    return 0;
}
