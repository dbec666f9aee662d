// MPI_IN_PLACE and its like are refused where a buffer is due, as are ranges that no process has.
// routes: all
#include "rma/windows.h"

#define REFUSED(call) CHECK_ERROR(call, MPI_ERR_BUFFER)

enum { LARGE = 1 << 17, BYTES = 2 * LARGE * sizeof(long) };
static long data[LARGE];

// Accepted operations go first, so that the fast paths and shortcuts are open.
static void one_sided(const window *w, void *bad, int count, MPI_Datatype type) {
    MPI_Win win = w->win;
    MPI_Aint start = at(w, right, 0);
    MPI_Request request;
    for (int i = 0; i < 2; i++) MPI_Put(data, 1, MPI_LONG, right, start, 1, MPI_LONG, win);
    MPI_Win_flush(right, win);
    REFUSED(MPI_Put(bad, count, type, right, start, count, type, win));
    REFUSED(MPI_Get(bad, count, type, right, start, count, type, win));
    REFUSED(MPI_Rput(bad, count, type, right, start, count, type, win, &request));
    REFUSED(MPI_Rget(bad, count, type, right, start, count, type, win, &request));
    REFUSED(MPI_Accumulate(bad, count, type, right, start, count, type, MPI_SUM, win));
    REFUSED(MPI_Raccumulate(bad, count, type, right, start, count, type, MPI_MAX, win, &request));
    REFUSED(MPI_Get_accumulate(bad, count, type, data, count, type, right, start, count, type,
                               MPI_SUM, win));
    REFUSED(MPI_Rget_accumulate(NULL, 0, type, bad, count, type, right, start, count, type,
                                MPI_NO_OP, win, &request));
}

static void single_elements(const window *w, void *bad) {
    MPI_Win win = w->win;
    MPI_Aint start = at(w, right, 0);
    long old;
    REFUSED(MPI_Fetch_and_op(bad, &old, MPI_LONG, right, start, MPI_SUM, win));
    REFUSED(MPI_Fetch_and_op(bad, &old, MPI_LONG, right, start, MPI_BOR, win));
    REFUSED(MPI_Fetch_and_op(data, bad, MPI_LONG, right, start, MPI_SUM, win));
    REFUSED(MPI_Compare_and_swap(bad, data, &old, MPI_LONG, right, start, win));
    REFUSED(MPI_Compare_and_swap(data, bad, &old, MPI_LONG, right, start, win));
    REFUSED(MPI_Compare_and_swap(data, data, bad, MPI_LONG, right, start, win));
    // Neither of these reads its origin.
    CHECK_ERROR(MPI_Fetch_and_op(bad, &old, MPI_LONG, right, start, MPI_NO_OP, win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Put(bad, 0, MPI_LONG, right, start, 0, MPI_LONG, win), MPI_SUCCESS);
    MPI_Win_flush(right, win);
}

static void messages(void *bad, int count, MPI_Datatype type) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Status *none = MPI_STATUS_IGNORE;
    MPI_Request request;
    MPI_Message message;
    REFUSED(MPI_Send(bad, count, type, right, 0, world));
    REFUSED(MPI_Bsend(bad, count, type, right, 0, world));
    REFUSED(MPI_Issend(bad, count, type, right, 0, world, &request));
    REFUSED(MPI_Recv(bad, count, type, left, 0, world, none));
    REFUSED(MPI_Recv_init(bad, count, type, left, 0, world, &request));
    REFUSED(MPI_Psend_init(bad, 1, count, type, right, 0, world, MPI_INFO_NULL, &request));
    REFUSED(MPI_Sendrecv(data, count, type, right, 0, bad, count, type, left, 0, world, none));
    REFUSED(MPI_Sendrecv_replace(bad, count, type, right, 0, left, 0, world, none));
    REFUSED(MPI_Bcast(bad, count, type, 0, world));
    REFUSED(MPI_Pack(bad, count, type, data, sizeof data, &(int){0}, world));
    REFUSED(MPI_Unpack(bad, sizeof data, &(int){0}, data, count, type, world));
    // Rust gives an empty array of bytes the address 1.
    CHECK_ERROR(MPI_Send(bad, 0, type, right, 0, world), MPI_SUCCESS);
    MPI_Mprobe(left, 0, world, &message, none);
    REFUSED(MPI_Mrecv(bad, count, type, &message, none));
    CHECK_ERROR(MPI_Mrecv(bad, 0, type, &message, none), MPI_SUCCESS);
}

static void impossible_ranges(void) {
    const struct {
        uintptr_t base;
        MPI_Aint size;
        int on_creation, on_attaching;
    } ranges[] = {
        {(uintptr_t)MPI_IN_PLACE, 8, MPI_ERR_ARG, MPI_ERR_ARG},
        {-(uintptr_t)8, 16, MPI_ERR_ARG, MPI_ERR_ARG},
        {-(uintptr_t)8192, 8192, MPI_ERR_SIZE, MPI_ERR_RMA_ATTACH},
        {-(uintptr_t)8192, 65536, MPI_ERR_SIZE, MPI_ERR_RMA_ATTACH},
        {INTPTR_MAX - 8, 16, MPI_ERR_SIZE, MPI_ERR_RMA_ATTACH},
        {(uintptr_t)data, INTPTR_MAX, MPI_ERR_SIZE, MPI_ERR_RMA_ATTACH},
        {(uintptr_t)data, (MPI_Aint)1 << 60, MPI_ERR_SIZE, MPI_ERR_RMA_ATTACH},
    };
    MPI_Win dynamic, created;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &dynamic);
    MPI_Win_set_errhandler(dynamic, MPI_ERRORS_RETURN);
    for (size_t i = 0; i < LENGTH(ranges); i++) {
        void *base = (void *)ranges[i].base;
        CHECK_ERROR(MPI_Win_attach(dynamic, base, ranges[i].size), ranges[i].on_attaching);
        CHECK_ERROR(MPI_Win_create(base, rank == 0 ? ranges[i].size : 0, 1, MPI_INFO_NULL,
                                   MPI_COMM_WORLD, &created),
                    ranges[i].on_creation);
        REFUSED(MPI_Buffer_attach_c(base, ranges[i].size));
    }
    CHECK_ERROR(MPI_Win_attach(dynamic, data, sizeof data), MPI_SUCCESS);
    MPI_Win_free(&dynamic);
}

// With the second type, adding a sentinel to the addresses would give memory that exists.
static MPI_Datatype derived_type(bool is_absolute) {
    MPI_Datatype type;
    MPI_Aint places[] = {0, 2 * sizeof(long)};
    for (size_t i = 0; is_absolute && i < LENGTH(places); i++) places[i] += (MPI_Aint)&data[1];
    MPI_Type_create_hindexed_block(2, 1, places, MPI_LONG, &type);
    MPI_Type_commit(&type);
    return type;
}

int main(void) {
    test_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
#ifdef MPI_BUFFER_AUTOMATIC
    void *const sentinels[] = {MPI_IN_PLACE, MPI_BUFFER_AUTOMATIC};
#else
    void *const sentinels[] = {MPI_IN_PLACE}; // an MPICH from before MPI 4.1
#endif
    const struct {
        int count;
        MPI_Datatype type;
    } shapes[] = {{1, MPI_LONG},
                  {3, MPI_INT},
                  {LARGE, MPI_LONG},
                  {1, derived_type(false)},
                  {1, derived_type(true)}};
    for (size_t i = 0; i < LENGTH(sentinels); i++)
        for (size_t j = 0; j < LENGTH(shapes); j++)
            messages(sentinels[i], shapes[j].count, shapes[j].type);
    impossible_ranges();
    for (flavor kind = 0; kind < FLAVORS; kind++) {
        window w = window_open(kind, BYTES);
        MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
        MPI_Win_lock_all(0, w.win);
        for (size_t i = 0; i < LENGTH(sentinels); i++) {
            for (size_t j = 0; j < LENGTH(shapes); j++)
                one_sided(&w, sentinels[i], shapes[j].count, shapes[j].type);
            single_elements(&w, sentinels[i]);
        }
        MPI_Win_unlock_all(w.win);
        window_close(&w);
    }
    return test_finish();
}
