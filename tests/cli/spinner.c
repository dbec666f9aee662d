// Three threads that compute until the process is ended.
#include <pthread.h>
#include <stddef.h>

static void *spin(void *unused) {
    for (volatile int is_running = 1; is_running;) continue;
    return unused;
}

int main(void) {
    pthread_t thread;
    for (int i = 0; i < 2; i++)
        if (pthread_create(&thread, NULL, spin, NULL) != 0) return 1;
    return spin(NULL) != NULL;
}
