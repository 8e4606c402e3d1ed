/* The example plugin, with one slot in which every job takes DELAYED_MICROSECONDS. So its capacity
 * is known. With DELAYED_WHOLE it has only the algorithms sha512/256 and sha256, as whole messages. */

#include <assert.h>
#include <string.h>
#include <time.h>

#define hashlane_plugin_entry example_entry
#include "../../backends/plugin/example/openssl.c"
#undef hashlane_plugin_entry

#include <openssl/evp.h>

static const char *const whole_algorithms[] = {"sha512/256", "not-yet-invented", "sha256", NULL};
static hashlane_job *held;
static struct timespec due;

static void *delayed_open(hashlane_capabilities *capabilities, const char **error) {
    (void)error;
    capabilities->name = "delayed";
    capabilities->slots = 1;
    if (getenv("DELAYED_WHOLE")) capabilities->whole_algorithms = whole_algorithms;
    else capabilities->families = HASHLANE_FAMILY_SHA512;
    return &held;
}

static void delayed_submit(void *device, hashlane_job *job) {
    assert(device == &held && !held);
    held = job;
    clock_gettime(CLOCK_MONOTONIC, &due);
    due.tv_nsec += 1000 * atol(getenv("DELAYED_MICROSECONDS"));
    due.tv_sec += due.tv_nsec / 1000000000;
    due.tv_nsec %= 1000000000;
}

static void hash_whole(hashlane_job *job) {
    assert(job->last && job->bytes_before == 0 && job->state_size == 32);
    assert(job->algorithm == whole_algorithms[0] || job->algorithm == whole_algorithms[2]);
    const EVP_MD *md = job->algorithm == whole_algorithms[0] ? EVP_sha512_256() : EVP_sha256();
    job->status = !EVP_Digest(job->data, job->data_bytes, job->state_bytes, NULL, md, NULL);
}

static hashlane_job *delayed_poll(void *device, uint64_t *busy_cycles) {
    (void)device, (void)busy_cycles;
    hashlane_job *job = held;
    held = NULL;
    if (job->algorithm) hash_whole(job);
    else hash_job(job);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL)) continue;
    return job;
}

static void delayed_close(void *device) { (void)device; }

const hashlane_plugin *hashlane_plugin_entry(void) {
    static const hashlane_plugin table = {
        sizeof table, HASHLANE_ABI_VERSION, delayed_open, delayed_submit, delayed_poll, delayed_close};
    return &table;
}
