/* An example plugin: the backend "openssl", which hashes with libcrypto. MIT licence.
 *
 *     cc -O2 -shared -fPIC -I../include openssl.c -o libhashlane_openssl.so -lcrypto
 *
 * submit only notes a job, and poll does the work. A board would start a transfer in the first,
 * and look for its end in the second. */

/* EVP cannot start from a chaining state, so this needs the calls that OpenSSL 3 deprecates. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <stdlib.h>

#include "hashlane_plugin.h"

enum { SLOTS = 4 };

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

static void *openssl_open(hashlane_capabilities *capabilities, const char **error) {
    capabilities->name = "openssl";
    capabilities->kernel = OpenSSL_version(OPENSSL_VERSION);
    capabilities->families = HASHLANE_FAMILY_SHA512 | HASHLANE_FAMILY_SHA256;
    capabilities->slots = SLOTS;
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
    int done = job->family == HASHLANE_FAMILY_SHA512 ? hash_sha512(job) : hash_sha256(job);
    if (!done) job->status = 1;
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
