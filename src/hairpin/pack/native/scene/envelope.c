/* The envelope round a scene or a snapshot, and SHA-256 as FIPS 180-4 defines it. */
#include "scene.h"

enum { BLOCK_SIZE = 64, ROUNDS = 64 };

static const uint32_t ROUND_CONSTANTS[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};
static const uint32_t FIRST_HASH[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                       0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

static uint32_t rotate(uint32_t word, int bits) { return word >> bits | word << (32 - bits); }

static void digest_block(uint32_t hash[8], const uint8_t *block) {
    uint32_t schedule[ROUNDS];
    for (int t = 0; t < 16; t++, block += 4) {
        schedule[t] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    }
    for (int t = 16; t < ROUNDS; t++) {
        const uint32_t old = schedule[t - 15], recent = schedule[t - 2];
        schedule[t] = schedule[t - 16] + (rotate(old, 7) ^ rotate(old, 18) ^ old >> 3) +
                      schedule[t - 7] + (rotate(recent, 17) ^ rotate(recent, 19) ^ recent >> 10);
    }
    uint32_t a = hash[0], b = hash[1], c = hash[2], d = hash[3];
    uint32_t e = hash[4], f = hash[5], g = hash[6], h = hash[7];
    for (int t = 0; t < ROUNDS; t++) {
        const uint32_t choice = (e & f) ^ (~e & g), majority = (a & b) ^ (a & c) ^ (b & c);
        const uint32_t first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + choice +
                               ROUND_CONSTANTS[t] + schedule[t];
        const uint32_t second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + majority;
        h = g, g = f, f = e, e = d + first;
        d = c, c = b, b = a, a = first + second;
    }
    const uint32_t worked[8] = {a, b, c, d, e, f, g, h};
    for (int n = 0; n < 8; n++) {
        hash[n] += worked[n];
    }
}

void sha256(const void *bytes, size_t size, uint8_t digest[DIGEST_SIZE]) {
    uint32_t hash[8];
    __builtin_memcpy(hash, FIRST_HASH, sizeof hash);
    const size_t left = size % BLOCK_SIZE, whole = size - left;
    for (size_t at = 0; at < whole; at += BLOCK_SIZE) {
        digest_block(hash, (const uint8_t *)bytes + at);
    }
    /* What is left is padded with a one bit, zeros, and the length in bits. */
    uint8_t last[2 * BLOCK_SIZE] = {0};
    const size_t end = left < BLOCK_SIZE - 8 ? BLOCK_SIZE : 2 * BLOCK_SIZE;
    __builtin_memcpy(last, (const uint8_t *)bytes + whole, left);
    last[left] = 0x80;
    for (size_t n = 0; n < 8; n++) {
        last[end - 1 - n] = (uint8_t)((uint64_t)size * 8 >> 8 * n);
    }
    for (size_t at = 0; at < end; at += BLOCK_SIZE) {
        digest_block(hash, last + at);
    }
    for (int n = 0; n < DIGEST_SIZE; n++) {
        digest[n] = (uint8_t)(hash[n / 4] >> (24 - 8 * (n % 4)));
    }
}

bool is_same(const void *one, const void *other, size_t size) {
    bool same = true;
    for (size_t n = 0; n < size; n++) {
        same &= ((const uint8_t *)one)[n] == ((const uint8_t *)other)[n];
    }
    return same;
}

/* The caller's bytes may lie at any address. */
int64_t read_word(const uint8_t **at) {
    int64_t word = 0;
    __builtin_memcpy(&word, *at, sizeof word);
    *at += sizeof word;
    return word;
}

static void digest_contents(const uint8_t *bytes, int64_t size, uint8_t digest[DIGEST_SIZE]) {
    const size_t start = offsetof(envelope, identity);
    sha256(bytes + start, (size_t)size - start, digest);
}

/* Fill in the envelope at the start of `size` bytes, whose contents are written. */
void seal_envelope(uint8_t *bytes, int64_t size, const char *magic, const uint8_t *identity) {
    envelope made = {.size = size};
    __builtin_memcpy(made.magic, magic, sizeof made.magic);
    __builtin_memcpy(made.identity, identity, DIGEST_SIZE);
    __builtin_memcpy(bytes, &made, sizeof made);
    digest_contents(bytes, size, bytes + offsetof(envelope, digest));
}

int32_t check_envelope(const uint8_t *bytes, int32_t size, const char *magic, envelope *found) {
    REQUIRE(size >= 0, HAIRPIN_BAD_NUMBER);
    REQUIRE(size > 0, HAIRPIN_CUT_SHORT);
    REQUIRE(bytes, HAIRPIN_NULL_POINTER);
    const size_t length = (size_t)size, magic_size = sizeof found->magic;
    REQUIRE(is_same(bytes, magic, length < magic_size ? length : magic_size), HAIRPIN_WRONG_FORMAT);
    REQUIRE(length >= sizeof *found, HAIRPIN_CUT_SHORT);
    __builtin_memcpy(found, bytes, sizeof *found);
    REQUIRE(size >= found->size, HAIRPIN_CUT_SHORT);
    uint8_t digest[DIGEST_SIZE];
    digest_contents(bytes, size, digest);
    return size == found->size && is_same(digest, found->digest, DIGEST_SIZE) ? 0 : HAIRPIN_CORRUPT;
}
