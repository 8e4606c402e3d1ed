/* An example plugin: the backend "openssl", which hashes SHA-2 with libcrypto, and shows a named
 * family with SHA3-256. MIT licence.
 *
 *     cc -O2 -shared -fPIC -I../include openssl.c -o libhashlane_openssl.so -lcrypto
 *
 * submit only notes a job, and poll does the work. A board would start a transfer in the first,
 * and look for its end in the second. */

/* EVP cannot start from a chaining state, so this needs the calls that OpenSSL 3 deprecates. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <stddef.h>
#include <stdlib.h>

#include "hashlane_plugin.h"

enum { SLOTS = 4, SHA3_256_BLOCK_BYTES = 136, KECCAK_STATE_BYTES = 200 };

typedef struct {
    hashlane_job *jobs[SLOTS]; /* A ring, with the oldest at `first`. */
    unsigned first, count;
} job_queue;

static uint64_t big_endian(const unsigned char *bytes, int count) {
    uint64_t word = 0;
    for (int i = 0; i < count; i++) word = word << 8 | bytes[i];
    return word;
}

/* Each returns 1 on success, as libcrypto does. */
static int hash_sha512(hashlane_job *job) {
    SHA512_CTX context;
    unsigned char digest[SHA512_DIGEST_LENGTH];
    if (!SHA512_Init(&context)) return 0;
    for (int i = 0; i < 8; i++) context.h[i] = job->state[i];
    /* The length is in bits, so a 64-bit count of bytes spills into the high word. */
    context.Nl = job->bytes_before << 3;
    context.Nh = job->bytes_before >> 61;
    if (!SHA512_Update(&context, job->data, job->data_bytes)) return 0;
    if (job->last && !SHA512_Final(digest, &context)) return 0;
    for (int i = 0; i < 8; i++)
        job->state[i] = job->last ? big_endian(digest + 8 * i, 8) : context.h[i];
    return 1;
}

static int hash_sha256(hashlane_job *job) {
    SHA256_CTX context;
    unsigned char digest[SHA256_DIGEST_LENGTH];
    if (!SHA256_Init(&context)) return 0;
    for (int i = 0; i < 8; i++) context.h[i] = (uint32_t)job->state[i];
    context.Nl = (uint32_t)(job->bytes_before << 3);
    context.Nh = (uint32_t)(job->bytes_before >> 29);
    if (!SHA256_Update(&context, job->data, job->data_bytes)) return 0;
    if (job->last && !SHA256_Final(digest, &context)) return 0;
    for (int i = 0; i < 8; i++)
        job->state[i] = job->last ? big_endian(digest + 4 * i, 4) : context.h[i];
    return 1;
}

static uint64_t rotate_left(uint64_t word, unsigned bits) {
    return word << bits % 64 | word >> -bits % 64;
}

/* Keccak-f[1600], as in FIPS 202, because libcrypto cannot start SHA-3 from a state.
 * Word (x, y) is a[x + 5 * y]. */
static void keccak_f(uint64_t a[25]) {
    uint8_t shift_register = 1;
    for (int round = 0; round < 24; round++) {
        /* Theta adds to each word the parities of two nearby columns. */
        uint64_t parity[5], b[25];
        for (int x = 0; x < 5; x++) parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
        for (int x = 0; x < 5; x++) {
            uint64_t sum = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
            for (int y = 0; y < 5; y++) a[x + 5 * y] ^= sum;
        }
        /* Rho rotates each word, and pi moves it to the next place on the same walk. */
        b[0] = a[0];
        for (unsigned t = 0, x = 1, y = 0; t < 24; t++) {
            unsigned next_y = (2 * x + 3 * y) % 5;
            b[y + 5 * next_y] = rotate_left(a[x + 5 * y], (t + 1) * (t + 2) / 2);
            x = y;
            y = next_y;
        }
        /* Chi mixes each row. */
        for (int row = 0; row < 25; row += 5)
            for (int x = 0; x < 5; x++)
                a[row + x] = b[row + x] ^ (~b[row + (x + 1) % 5] & b[row + (x + 2) % 5]);
        /* Iota adds the round's constant, whose seven bits come from a shift register. */
        for (int j = 0; j < 7; j++) {
            a[0] ^= (uint64_t)(shift_register & 1) << ((1 << j) - 1);
            shift_register = (uint8_t)(shift_register << 1 ^ (shift_register >> 7) * 0x71);
        }
    }
}

/* The words are little-endian, in the message and in `state_bytes` alike. */
static void xor_byte(uint64_t a[25], unsigned place, uint8_t byte) {
    a[place / 8] ^= (uint64_t)byte << 8 * (place % 8);
}

static int hash_sha3_256(hashlane_job *job) {
    uint64_t a[25] = {0};
    unsigned filled = 0;
    for (unsigned i = 0; i < KECCAK_STATE_BYTES; i++) xor_byte(a, i, job->state_bytes[i]);
    for (uint64_t i = 0; i < job->data_bytes; i++) {
        xor_byte(a, filled++, job->data[i]);
        if (filled == SHA3_256_BLOCK_BYTES) {
            keccak_f(a);
            filled = 0;
        }
    }
    if (job->last) {
        xor_byte(a, filled, 0x06);
        xor_byte(a, SHA3_256_BLOCK_BYTES - 1, 0x80);
        keccak_f(a);
    }
    for (unsigned i = 0; i < KECCAK_STATE_BYTES; i++)
        job->state_bytes[i] = (uint8_t)(a[i / 8] >> 8 * (i % 8));
    return 1;
}

static const hashlane_family sha3_256_family = {
    .size = sizeof(hashlane_family),
    .name = "sha3-256",
    .kernel = "plain C",
};

static int hash_job(hashlane_job *job) {
    if (job->family == HASHLANE_FAMILY_SHA512) return hash_sha512(job);
    if (job->family == HASHLANE_FAMILY_SHA256) return hash_sha256(job);
    return job->named_family == &sha3_256_family && hash_sha3_256(job);
}

static void *openssl_open(hashlane_capabilities *capabilities, const char **error) {
    capabilities->name = "openssl";
    capabilities->kernel = OpenSSL_version(OPENSSL_VERSION);
    capabilities->families = HASHLANE_FAMILY_SHA512 | HASHLANE_FAMILY_SHA256;
    capabilities->slots = SLOTS;
    static const hashlane_family *const named[] = {&sha3_256_family, NULL};
    capabilities->named_families = named;
    job_queue *queue = calloc(1, sizeof *queue);
    if (!queue) *error = "out of memory";
    return queue;
}

static void openssl_submit(void *device, hashlane_job *job) {
    job_queue *queue = device;
    queue->jobs[(queue->first + queue->count++) % SLOTS] = job;
}

static hashlane_job *openssl_poll(void *device, uint64_t *busy_cycles) {
    (void)busy_cycles; /* Only a model counts them. */
    job_queue *queue = device;
    if (queue->count == 0) return NULL;
    hashlane_job *job = queue->jobs[queue->first];
    queue->first = (queue->first + 1) % SLOTS;
    queue->count--;
    if (!hash_job(job)) job->status = 1;
    return job;
}

const hashlane_plugin *hashlane_plugin_entry(void) {
    static const hashlane_plugin table = {
        .size = sizeof table,
        .abi_version = HASHLANE_ABI_VERSION,
        .open = openssl_open,
        .submit = openssl_submit,
        .poll = openssl_poll,
        .close = free,
    };
    return &table;
}
