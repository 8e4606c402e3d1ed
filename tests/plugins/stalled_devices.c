/* For LD_PRELOAD: a device's thread stops for good as it takes its name, so no device opens. */

#include <pthread.h>
#include <string.h>
#include <unistd.h>

int pthread_setname_np(pthread_t thread, const char *name) {
    (void)thread;
    while (strcmp(name, "device") == 0) {
        pause();
    }
    return 0;
}
