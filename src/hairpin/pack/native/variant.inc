/* Defines the table of entries for the processor that VARIANT names. */
#define ENTRY(name)                                                                                \
    extern hp_call JOIN(hp_call_##name, VARIANT);                                                  \
    extern hp_code JOIN(hp_code_##name, VARIANT);
#include "entries.inc"
#undef ENTRY

static const hp_entry JOIN(entries, VARIANT)[] = {
#define ENTRY(name) {JOIN(hp_call_##name, VARIANT), JOIN(hp_code_##name, VARIANT)},
#include "entries.inc"
#undef ENTRY
};
#undef VARIANT
