// What UCX is given: its environment, and the handles of registered buffers.
#include "unit.h"

#include <mpi.h>

#if FS_HAVE_UCX
#include "core/wait.h"
#include "fabric/ucx/memory.h"
#include "osc/component.h"

#include <stdlib.h>
#include <unistd.h>

extern const fs_osc_component fs_osc_ucx;

enum { BYTES = 64 * 1024 };

// A thread that is inside getenv goes on reading the array that it found.
static void loading_leaves_the_old_environment_alone(FS_UNUSED void **state) {
    setenv("UCX_DEBUG_SIGNO", "0", true); // the array is now one that setenv would reallocate
    unsetenv("UCX_MEM_EVENTS");
    char **old = environ;
    size_t bytes = sizeof *old;
    while (old[bytes / sizeof *old - 1]) bytes += sizeof *old;
    char **copy = memcpy(fs_allocate(bytes), old, bytes);
    assert_int_equal(fs_ucx_load(), MPI_SUCCESS);
    assert_memory_equal(old, copy, bytes);
    assert_string_equal(getenv("UCX_MEM_EVENTS"), "no");
    free(copy);
}

static __typeof__(ucp_put_nbx) *real_put;
static ucp_mem_h handle_seen;

static ucs_status_ptr_t watch_put(ucp_ep_h endpoint, const void *buffer, size_t bytes,
                                  uint64_t address, ucp_rkey_h key,
                                  const ucp_request_param_t *parameters) {
    handle_seen = parameters->op_attr_mask & UCP_OP_ATTR_FIELD_MEMH ? parameters->memh : NULL;
    return real_put(endpoint, buffer, bytes, address, key, parameters);
}

static ucp_mem_h handle_for_put(fs_osc_link *link, uintptr_t key, char *from, char *to) {
    fs_osc_operation put = {FS_OSC_PUT, FS_OP_REPLACE, BYTES, fs_buffer_of_bytes(from, BYTES),
                            .target = fs_buffer_of_bytes(to, BYTES)};
    memset(from, to[0] + 1, BYTES);
    assert_int_equal(fs_osc_ucx.issue(link, key, &put), MPI_SUCCESS);
    fs_osc_ucx.flush(link, link->last);
    FS_WAIT_UNTIL(fs_osc_ucx.is_complete(link, link->last));
    assert_memory_equal(from, to, BYTES);
    return handle_seen;
}

static void a_put_from_a_window_gets_its_handle(FS_UNUSED void **state) {
    static char target[BYTES], source[3 * BYTES];
    void *exposed_target, *exposed_source;
    fs_osc_link link = {&fs_osc_ucx};
    fs_osc_key packed;
    uintptr_t key;
    MPI_Init(NULL, NULL);
    fs_engine_enter();
    assert_int_equal(fs_osc_ucx.open(&(fs_osc_subject){.asked_for = "ucx"}), MPI_SUCCESS);
    real_put = fs_ucp.ucp_put_nbx;
    fs_ucp.ucp_put_nbx = watch_put;
    assert_int_equal(fs_osc_ucx.expose(target, BYTES, &exposed_target), MPI_SUCCESS);
    assert_int_equal(fs_osc_ucx.expose(source, 2 * BYTES, &exposed_source), MPI_SUCCESS);
    fs_osc_ucx.pack_key(exposed_target, &packed);
    assert_int_equal(fs_osc_ucx.import(&link, &packed, &key), MPI_SUCCESS);

    assert_ptr_equal(handle_for_put(&link, key, source + BYTES, target),
                     ((fs_registration *)exposed_source)->handle);
    assert_null(handle_for_put(&link, key, source + BYTES + 1, target)); // it runs past the end
    fs_osc_ucx.withdraw(exposed_source);
    assert_null(handle_for_put(&link, key, source, target));

    fs_osc_ucx.forget(key);
    fs_osc_ucx.close_link(&link);
    fs_osc_ucx.withdraw(exposed_target);
    fs_engine_leave();
    MPI_Finalize();
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(loading_leaves_the_old_environment_alone),
                                       cmocka_unit_test(a_put_from_a_window_gets_its_handle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
#include <stdio.h>

int main(void) {
    puts("this build has no UCX");
    return 77;
}
#endif
