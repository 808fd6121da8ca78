/* The compiled entries, as C sees them. A build writes `entries.inc`, with a line for each. */
#ifndef HAIRPIN_ENTRIES_H
#define HAIRPIN_ENTRIES_H

#include <stdint.h>

#ifdef _WIN32
#define HP_EXPORT __declspec(dllexport)
#else
#define HP_EXPORT __attribute__((visibility("default")))
#endif

/* The arguments are 8-byte words, as jit/words.py lays them out. So is the result. */
typedef int hp_call(const int64_t *words, int64_t *result);
typedef void hp_code(void);

typedef struct {
    hp_call *call;
    hp_code *code; /* the address that other entries call */
} hp_entry;

enum {
#define ENTRY(name) HP_ENTRY_##name,
#include "entries.inc"
#undef ENTRY
    HP_ENTRY_COUNT
};

/* All the entries, in the widest vectors that this processor has. Each form gives the same bits. */
HP_EXPORT const hp_entry *hp_entries(void);

#endif
