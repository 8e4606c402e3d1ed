/* How hashlane drives a hashing device. A plugin is a shared library that defines
 * hashlane_plugin_entry; `hashlane serve --plugin LIB` loads it. MIT licence.
 *
 * Life cycle: entry, open, any number of submit and poll, close.
 * Threads:    every call on one device, open and close included, comes from one thread.
 * Versions:   each struct starts with its size, and grows only at its end. Neither side touches a
 *             field that lies beyond the size. abi_version changes only if that is not enough.
 * Trust:      a plugin runs inside the server. Its crash is the server's. */

#ifndef HASHLANE_PLUGIN_H
#define HASHLANE_PLUGIN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HASHLANE_ABI_VERSION 1

/* The two families that have a bit. Initial values and truncation are the host's business, so the first
 * serves SHA-512, SHA-384 and every SHA-512/t, and the second SHA-256 and SHA-224. */
#define HASHLANE_FAMILY_SHA512 (1u << 0) /* 128-byte blocks */
#define HASHLANE_FAMILY_SHA256 (1u << 1) /* 64-byte blocks */

/* Any family, by the name that `hashlane backends --json` shows. The plugin sets `size`. */
typedef struct hashlane_family {
    uint32_t size;
    uint32_t lanes;            /* How many of its jobs advance together, or 0 for `slots`. */
    const char *name;          /* The host passes over a name that it does not know. */
    const char *kernel;        /* A few words on what runs it, or null for the device's. */
    double projected_clock_hz; /* If simulated: the rate at which its cycles would run, or 0. */
    uint64_t area_luts;        /* If simulated: the circuit's area in four-input LUTs, or 0. */
} hashlane_family;

/* One piece of one message. Jobs are independent, and a device keeps nothing between them.
 * The job and its data stay alive and in place until poll returns the job, however late. After
 * that the plugin must touch neither. */
typedef struct hashlane_job {
    uint32_t size;
    uint32_t family;       /* One of the plugin's `families`, or 0 for one of its named ones. */
    uint64_t state[8];     /* In and out: H0 to H7, as native integers. SHA-256 uses the low halves. */
    uint64_t bytes_before; /* The bytes of the message before `data`: whole blocks. */
    const uint8_t *data;   /* Read-only, never null, and not aligned. */
    uint64_t data_bytes;   /* One or more whole blocks; or, if `last`, any number, even 0. */
    uint32_t last;         /* If not 0, the message ends here, and the device pads it. */
    int32_t status;        /* Out. It starts as 0; any other value says that `state` is unusable. */
    uint64_t cycles;       /* Out, if simulated: the clock cycles for which the model held the job. */

    /* Only if `family` is 0, and then `state` is unused. */
    const hashlane_family *named_family; /* One of the plugin's own entries. */
    uint8_t *state_bytes; /* In and out: the state in its family's byte order. It is not aligned. */
    uint64_t state_size;  /* The length of `state_bytes`, which is fixed for a family. */

    /* Only for a device with `whole_algorithms`: one of its own pointers. The job is then a whole
     * message, `named_family` is null, and the digest goes in the `state_size` bytes at `state_bytes`. */
    const char *algorithm;
} hashlane_job;

/* The host sets `size` and zeroes the rest. Strings must live until close. */
typedef struct hashlane_capabilities {
    uint32_t size;
    uint32_t families;  /* An OR of HASHLANE_FAMILY_ values. */
    const char *name;   /* What requests call it: 1 to 32 of a-z, 0-9, - and _. */
    const char *kernel; /* A few words on what does the work, or null. */
    uint32_t slots;     /* The jobs that it can hold at once, from 1 to 1024. */
    uint32_t simulated; /* If not 0, it is a model of hardware and counts clock cycles. */
    /* If simulated: what the real circuit would hash with its slots full of SHA-512, or 0. */
    double projected_bytes_per_second;
    /* If simulated: the clock rates at which the cycles of each family's jobs would run, or 0. */
    double projected_clock_hz;
    double projected_sha256_clock_hz;
    /* A list that ends in null, or null. It must live until close. */
    const hashlane_family *const *named_families;
    /* For a device that cannot load a state: the only algorithms that it computes, such as "sha256",
     * in a list like the one above. It then gets only whole messages, of at most 4 MiB. It need
     * declare no family, but an entry in `named_families` still gives lanes, a clock rate and an area. */
    const char *const *whole_algorithms;
} hashlane_capabilities;

typedef struct hashlane_plugin {
    uint32_t size;
    uint32_t abi_version;

    /* Starts the device, fills in its capabilities, and returns a handle for the other calls.
     * On failure it returns null, and points `error` at a reason in static storage. */
    void *(*open)(hashlane_capabilities *capabilities, const char **error);

    /* Takes a job. The host never has more than `slots` outstanding. It cannot refuse: to fail
     * a job, set its status and return it from poll. */
    void (*submit)(void *device, hashlane_job *job);

    /* Returns one finished job, in any order, or null if there is none yet. The host calls it again
     * at once while any job is outstanding, so it should work or wait for up to about a
     * millisecond. A model adds the cycles that its clock ran to `busy_cycles`.
     * Once the host's watchdog has given up on the outstanding jobs, it polls more slowly.
     * Returning a job that is not outstanding is an error, after which the device is not used. */
    hashlane_job *(*poll)(void *device, uint64_t *busy_cycles);

    /* Called only with no job outstanding. It may be skipped when the process exits. */
    void (*close)(void *device);
} hashlane_plugin;

/* Returns a table in static storage. */
const hashlane_plugin *hashlane_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
