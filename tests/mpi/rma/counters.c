// Performance variables count exactly while they are started, even from inside an epoch.
// ranks: 2
// routes: all
#include "../check.h"

typedef unsigned long long count;

static MPI_T_pvar_session session;

static MPI_T_pvar_handle handle_of(const char *name, int class, int expected_length) {
    int index, length;
    MPI_T_pvar_handle handle;
    CHECK_EQUAL(MPI_T_pvar_get_index(name, class, &index), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &length), MPI_SUCCESS);
    CHECK_EQUAL(length, expected_length);
    return handle;
}

static count value_of(MPI_T_pvar_handle handle, int element) {
    count values[20];
    CHECK_EQUAL(MPI_T_pvar_read(session, handle, values), MPI_SUCCESS);
    return values[element];
}

static void put_and_flush(int times, MPI_Win win) {
    static const int64_t words[2];
    for (int i = 0; i < times; i++) {
        MPI_Put(words, 2, MPI_INT64_T, right, 0, 2, MPI_INT64_T, win);
        MPI_Win_flush(right, win);
    }
}

static void check_counting(MPI_Win win) {
    MPI_T_pvar_handle puts = handle_of("farside_put_operations", MPI_T_PVAR_CLASS_COUNTER, 1),
                      sizes = handle_of("farside_put_sizes", MPI_T_PVAR_CLASS_COUNTER, 20),
                      flushes = handle_of("farside_flush_calls", MPI_T_PVAR_CLASS_COUNTER, 1),
                      bytes = handle_of("farside_target_bytes", MPI_T_PVAR_CLASS_AGGREGATE, ranks);
    MPI_Win_lock_all(0, win);
    put_and_flush(3, win); // opens the fast paths
    CHECK_EQUAL(value_of(puts, 0), 0);
    MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES);
    put_and_flush(5, win);
    CHECK_EQUAL(value_of(puts, 0), 5);
    CHECK_EQUAL(value_of(sizes, 1), 5);
    CHECK_EQUAL(value_of(bytes, right), 80);
    CHECK_EQUAL(value_of(bytes, rank), 0);

    count old;
    MPI_T_pvar_stop(session, puts);
    MPI_T_pvar_readreset(session, sizes, (count[20]){0});
    MPI_T_pvar_write(session, bytes, (count[]){1000, 1000});
    put_and_flush(2, win);
    CHECK_EQUAL(value_of(puts, 0), 5);
    CHECK_EQUAL(value_of(sizes, 1), 2);
    CHECK_EQUAL(value_of(bytes, right), 1032);
    MPI_T_pvar_readreset(session, flushes, &old);
    CHECK_EQUAL(old, 7);
    MPI_T_pvar_reset(session, puts);
    CHECK_EQUAL(value_of(puts, 0), 0);
    MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES);
    MPI_Win_unlock_all(win);

    MPI_T_pvar_handle freed = puts;
    CHECK_EQUAL(MPI_T_pvar_handle_free(session, &puts), MPI_SUCCESS);
    CHECK(puts == MPI_T_PVAR_HANDLE_NULL);
    CHECK_EQUAL(MPI_T_pvar_read(session, freed, &old), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQUAL(MPI_T_pvar_read(session, MPI_T_PVAR_ALL_HANDLES, &old), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQUAL(MPI_T_pvar_read(MPI_T_PVAR_SESSION_NULL, sizes, &old), MPI_T_ERR_INVALID_SESSION);
}

static int describe(int index, char name[64], int *class) {
    return MPI_T_pvar_get_info(index, name, &(int){64}, NULL, class, NULL, NULL, NULL, NULL, NULL,
                               NULL, NULL, NULL);
}

static void check_catalogue(void) {
    int variables = 0, class, found;
    char name[64];
    MPI_T_pvar_get_num(&variables);
    CHECK(variables > 0);
    for (int index = 0; index < variables; index++) {
        CHECK_EQUAL(describe(index, name, &class), MPI_SUCCESS);
        CHECK_EQUAL(MPI_T_pvar_get_index(name, class, &found), MPI_SUCCESS);
        CHECK_EQUAL(found, index);
    }
    CHECK_EQUAL(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_STATE, &found), MPI_T_ERR_INVALID_NAME);
    CHECK_EQUAL(describe(variables, name, &class), MPI_T_ERR_INVALID_INDEX);
    CHECK_EQUAL(describe(-1, name, &class), MPI_T_ERR_INVALID_INDEX);
}

int main(void) {
    CHECK_EQUAL(MPI_T_pvar_session_create(&session), MPI_T_ERR_NOT_INITIALIZED);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    MPI_T_pvar_session_create(&session);
    test_start();
    check_catalogue();

    static int64_t memory[2];
    void *base;
    MPI_Win windows[2];
    MPI_Win_allocate(sizeof memory, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &windows[0]);
    MPI_Win_create(memory, sizeof memory, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &windows[1]);
    for (int i = 0; i < 2; i++) {
        check_counting(windows[i]);
        MPI_Win_free(&windows[i]);
    }
    CHECK_EQUAL(MPI_T_pvar_session_free(&session), MPI_SUCCESS);
    CHECK(session == MPI_T_PVAR_SESSION_NULL);
    MPI_T_finalize();
    return test_finish();
}
