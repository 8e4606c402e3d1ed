/* Intel ipsec-mb's multi-buffer SHA-512, held to one instruction set.
 * Usage: ipsec_mb avx2|avx512 MESSAGE_BYTES SECONDS. Prints bytes per CPU second. */

#include <intel-ipsec-mb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* As many distinct messages as hashlane-bench cycles through. */
enum { MESSAGES = 16, ROUNDS_BETWEEN_CLOCKS = 8 };

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static size_t count_completed(const IMB_JOB *job) {
    if (job->status != IMB_STATUS_COMPLETED) {
        fprintf(stderr, "ipsec-mb failed a job with status %d\n", job->status);
        exit(1);
    }
    return 1;
}

int main(int argc, char **argv) {
    if (argc != 4 || (strcmp(argv[1], "avx2") && strcmp(argv[1], "avx512"))) {
        fprintf(stderr, "usage: %s avx2|avx512 MESSAGE_BYTES SECONDS\n", argv[0]);
        return 2;
    }
    size_t size = strtoul(argv[2], NULL, 10), done = 0;
    double seconds = atof(argv[3]);
    uint8_t *messages = malloc(MESSAGES * size), digests[MESSAGES][64];
    memset(messages, 0x5a, MESSAGES * size);
    IMB_MGR *manager = alloc_mb_mgr(0);
    if (strcmp(argv[1], "avx2") == 0)
        init_mb_mgr_avx2(manager);
    else
        init_mb_mgr_avx512(manager);

    double start = cpu_seconds();
    IMB_JOB *job;
    while (cpu_seconds() - start < seconds) {
        for (size_t i = 0; i < MESSAGES * ROUNDS_BETWEEN_CLOCKS; i++) {
            job = IMB_GET_NEXT_JOB(manager);
            job->cipher_mode = IMB_CIPHER_NULL;
            job->cipher_direction = IMB_DIR_ENCRYPT;
            job->chain_order = IMB_ORDER_HASH_CIPHER;
            job->hash_alg = IMB_AUTH_SHA_512;
            job->src = messages + i % MESSAGES * size;
            job->hash_start_src_offset_in_bytes = 0;
            job->msg_len_to_hash_in_bytes = size;
            job->auth_tag_output = digests[i % MESSAGES];
            job->auth_tag_output_len_in_bytes = 64;
            for (job = IMB_SUBMIT_JOB_NOCHECK(manager); job; job = IMB_GET_COMPLETED_JOB(manager))
                done += count_completed(job);
        }
    }
    while ((job = IMB_FLUSH_JOB(manager)))
        done += count_completed(job);
    printf("%.0f\n", (double)done * (double)size / (cpu_seconds() - start));
    return 0;
}
