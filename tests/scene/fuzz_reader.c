/* Fuzzes the readers of scenes and snapshots. fuzz.py builds it with ASan and UBSan.
 *
 *     fuzz_reader SCENE SECONDS SEED
 *
 * It changes a few words of the header and the tables, makes the checksum right, and reads the
 * result. The readers are all C, so the compiled entries are left out.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "scene.h"

enum { MOST_BYTES = 1 << 24, MOST_MEMORY = 1 << 25, WORD = 8, HEADER_WORDS = 4 };

static uint64_t seed;
static long accepted, refused;

static int do_nothing(const int64_t *words, int64_t *result) {
    (void)words;
    return (int)(*result = 0);
}

const hp_entry *hp_entries(void) {
    static hp_entry entries[HP_ENTRY_COUNT];
    for (int n = 0; n < HP_ENTRY_COUNT; n++) {
        entries[n].call = do_nothing;
    }
    return entries;
}

/* Marsaglia's xorshift. */
static int64_t below(int64_t end) {
    seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
    return end > 0 ? (int64_t)((seed >> 8) % (uint64_t)end) : 0;
}

static void *allocate(size_t size) {
    void *memory = NULL;
    if (posix_memalign(&memory, ALIGNMENT, size ? size : 1)) {
        abort();
    }
    return memory;
}

/* Faults lie at the edges: of the word's own value, of the image, and of the integers. */
static uint64_t changed_word(uint64_t word, uint64_t edge) {
    const uint64_t near = (uint64_t)(below(33) - 16), choices[] = {
                                                          word + near,
                                                          word + WORD * near,
                                                          near,
                                                          edge + near,
                                                          edge - word + near,
                                                          -word,
                                                          word ^ 1ULL << below(64),
                                                          (1ULL << below(64)) + near,
                                                          (uint64_t)INT64_MAX - word + near,
                                                      };
    return choices[below(sizeof choices / sizeof *choices)];
}

/* A copy of exactly its own size, so that ASan sees a read past the end. */
static uint8_t *mutate(const uint8_t *good, int32_t *size, const int64_t *places, int64_t count,
                       int64_t edge) {
    const int32_t whole = *size;
    *size = below(8) ? whole : (int32_t)below(below(2) ? 200 : whole);
    uint8_t *bytes = memcpy(allocate((size_t)*size), good, (size_t)*size);
    for (int64_t changes = 1 + below(3); changes > 0; changes--) {
        const int64_t at = places[below(below(4) ? count : HEADER_WORDS)];
        if (at + WORD <= *size) {
            uint64_t *const word = (void *)(bytes + at);
            *word = changed_word(*word, (uint64_t)edge);
        }
    }
    if (*size >= (int32_t)sizeof(envelope)) {
        seal_envelope(bytes, *size, (const char *)good, good + offsetof(envelope, identity));
    }
    return bytes;
}

static void count_outcome(int32_t outcome) { outcome < 0 ? refused++ : accepted++; }

/* The memory is placed so that the image ends where it does, with no slack for alignment. */
static void open_scene(const uint8_t *bytes, int32_t size) {
    const int32_t needed = hairpin_memory_needed(bytes, size);
    count_outcome(needed);
    if (needed > 0 && needed <= MOST_MEMORY) {
        const size_t lead = (WORD - sizeof(hairpin_scene)) % ALIGNMENT;
        uint8_t *memory = allocate(lead + (size_t)needed - WORD);
        if (hairpin_open((void *)(memory + lead), needed, bytes, size)) {
            abort();
        }
        free(memory);
    }
}

/* The offset of each word of a scene's header and tables. */
static int64_t find_tables(const uint8_t *bytes, int64_t *places) {
    const int64_t *const header = (const void *)(bytes + sizeof(envelope));
    const int64_t count = HEADER_WORDS + 2 * header[1] + 3 * header[2] + 2 * header[3];
    for (int64_t n = 0; n < count; n++) {
        places[n] = (int64_t)sizeof(envelope) + WORD * n;
    }
    return count;
}

/* The offset of each word of a snapshot that counts rows. */
static int64_t find_counts(const hairpin_scene *scene, const uint8_t *bytes, int32_t size,
                           int64_t *places) {
    int64_t count = 0;
    for (const uint8_t *at = bytes + sizeof(envelope); at < bytes + size; count++) {
        places[count] = at - bytes;
        const int64_t rows = read_word(&at);
        at += rows * ROOT(scene, saved, saved)[count].row_size;
    }
    return count;
}

int main(int count, char **arguments) {
    static _Alignas(WORD) uint8_t file[MOST_BYTES], snapshot[MOST_BYTES], memory[MOST_MEMORY];
    static int64_t tables[MOST_BYTES / WORD], counts[100];
    FILE *source = count == 4 ? fopen(arguments[1], "rb") : NULL;
    if (!source) {
        return 2;
    }
    const int32_t file_size = (int32_t)fread(file, 1, sizeof file, source);
    (void)fclose(source);
    const double seconds = strtod(arguments[2], NULL);
    seed = strtoull(arguments[3], NULL, 10) * 2 + 0x9e3779b97f4a7c15;

    hairpin_scene *const scene = (void *)memory;
    const int32_t opened = hairpin_open(scene, MOST_MEMORY, file, file_size);
    const int32_t snapshot_size = opened ? opened : hairpin_snapshot(scene, snapshot, MOST_BYTES);
    if (snapshot_size < 0) {
        return puts(hairpin_message(snapshot_size)), 2;
    }
    const int64_t table_words = find_tables(file, tables);
    const int64_t count_words = find_counts(scene, snapshot, snapshot_size, counts);
    const int64_t image_size = *(const int64_t *)(const void *)(file + sizeof(envelope));
    while ((double)clock() < seconds * CLOCKS_PER_SEC) {
        int32_t size = file_size;
        uint8_t *bytes = mutate(file, &size, tables, table_words, image_size);
        open_scene(bytes, size);
        free(bytes);
        size = snapshot_size;
        bytes = mutate(snapshot, &size, counts, count_words, scene->roots->slots.length);
        count_outcome(hairpin_restore(scene, bytes, size));
        free(bytes);
    }
    printf("{\"accepted\": %ld, \"refused\": %ld}\n", accepted, refused);
    return 0;
}
