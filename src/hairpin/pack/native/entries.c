/* Picks the entries that suit this processor. */
#include "entries.h"

#define PASTE(name, variant) name##_##variant
#define JOIN(name, variant) PASTE(name, variant)

#ifdef ONLY_VARIANT
#define VARIANT ONLY_VARIANT
#include "variant.inc"

const hp_entry *hp_entries(void) { return JOIN(entries, ONLY_VARIANT); }

#else
#include <cpuid.h>

#define VARIANT sse2
#include "variant.inc"
#define VARIANT avx2
#include "variant.inc"
#define VARIANT avx512
#include "variant.inc"

/* The registers that the system saves when it switches threads. */
enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };

typedef struct {
    unsigned eax, ebx, ecx, edx;
} registers;

static registers cpuid(unsigned leaf) {
    registers found = {0, 0, 0, 0};
    __get_cpuid_count(leaf, 0, &found.eax, &found.ebx, &found.ecx, &found.edx);
    return found;
}

static int has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/* The two tests are for the levels x86-64-v3 and x86-64-v4. */
const hp_entry *hp_entries(void) {
    const unsigned basic = bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_MOVBE | bit_POPCNT;
    const unsigned wide = bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
    const unsigned extended = cpuid(7).ebx;
    if (!has_all(cpuid(1).ecx, basic) || !has_all(extended, bit_AVX2 | bit_BMI | bit_BMI2) ||
        !has_all(cpuid(0x80000001).ecx, bit_LZCNT)) {
        return entries_sse2;
    }
    unsigned saved = 0;
    __asm__("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    if (has_all(saved, SAVES_ZMM) && has_all(extended, wide)) {
        return entries_avx512;
    }
    return has_all(saved, SAVES_YMM) ? entries_avx2 : entries_sse2;
}
#endif
