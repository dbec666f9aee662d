// What tests can learn about the device under them, and about the registration cache.
#ifndef FS_TESTS_DEVICES_H
#define FS_TESTS_DEVICES_H

#include "../../verbs-double/traffic.h"
#include "../check.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// NULL unless the verbs double is in use.
static inline void *symbol_of_double(const char *name) {
    void *library = dlopen("libibverbs.so.1", RTLD_NOW | RTLD_NOLOAD);
    void *symbol = library ? dlsym(library, name) : NULL;
    if (library) dlclose(library);
    return symbol;
}

static inline bool system_allows_a_cache(void) {
    int faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY);
    struct uffdio_api api = {UFFD_API, UFFD_FEATURE_WP_HUGETLBFS_SHMEM};
    bool allows = faults >= 0 && ioctl(faults, UFFDIO_API, &api) == 0;
    if (faults >= 0) close(faults);
    return allows;
}

// A performance variable that counts between these two. Meanwhile, the fast paths are shut.
typedef struct {
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
} counter;

static inline counter counter_start(const char *name) {
    counter made;
    int provided, index, length;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_pvar_session_create(&made.session);
    CHECK(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_COUNTER, &index) == MPI_SUCCESS);
    MPI_T_pvar_handle_alloc(made.session, index, NULL, &made.handle, &length);
    MPI_T_pvar_start(made.session, made.handle);
    return made;
}

static inline long counter_finish(counter *running) {
    unsigned long long count;
    MPI_T_pvar_read(running->session, running->handle, &count);
    MPI_T_pvar_session_free(&running->session);
    MPI_T_finalize();
    return (long)count;
}

#endif
