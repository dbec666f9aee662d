// Makes and frees every kind of object and window at random. Afterwards the process holds no more
// than it did a twentieth of the way in. TEST_SECONDS sets the length, and TEST_SEED the sequence.
// ranks: 3
// routes: all
#include "rma/shapes.h"
#include "usage.h"

enum { LIVE = 24, WARM_STEPS = 400 };

typedef struct object {
    void (*release)(struct object *);
    union {
        window window;
        MPI_Win win;
        MPI_Comm comm;
        MPI_Group group;
        shape shape;
        MPI_Info info;
        MPI_Errhandler errhandler;
        MPI_Op op;
        MPI_File file;
        MPI_Session session;
        MPI_Message message;
        MPI_Request requests[2];
        int keyval;
        void *memory;
    };
    int64_t words[2];
} object;

static int draw_bytes(void) { return 8 * (1 + below(1 << below(18))); }

// ---- Windows

static void free_window(object *self) { window_close(&self->window); }

static void make_window(object *self) {
    shape target = draw_shape(1 + below(600), 4000);
    size_t bytes = 8 * (size_t)target.extent + draw_bytes();
    window *w = &self->window;
    *w = window_open(below(FLAVORS), bytes);
    uint64_t *values = must_allocate(bytes);
    values[0] = rank;
    epoch_kind kind = below(EPOCH_KINDS);
    epoch_begin(w->win, kind);
    MPI_Put(values, target.words, MPI_UINT64_T, right, at(w, right, 0), target.copies, target.type,
            w->win);
    MPI_Accumulate(&(uint64_t){1}, 1, MPI_UINT64_T, 0, at(w, 0, bytes - 8), 1, MPI_UINT64_T,
                   MPI_SUM, w->win);
    epoch_end(w->win, kind);
    CHECK_EQUAL(((uint64_t *)w->base)[target.places[0]], left);
    CHECK_EQUAL(((uint64_t *)w->base)[bytes / 8 - 1], rank == 0 ? ranks : 0);
    epoch_begin(w->win, kind);
    MPI_Get(values, (int)bytes, MPI_BYTE, right, at(w, right, 0), (int)bytes, MPI_BYTE, w->win);
    epoch_end(w->win, kind);
    CHECK_EQUAL(values[target.places[0]], rank);
    free(values);
    shape_free(&target);
    self->release = free_window;
}

static void free_shared_window(object *self) { MPI_Win_free(&self->win); }

static void make_shared_window(object *self) {
    MPI_Comm node;
    char *base;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Win_allocate_shared(draw_bytes(), 1, MPI_INFO_NULL, node, &base, &self->win);
    MPI_Comm_free(&node);
    *base = 1;
    self->release = free_shared_window;
}

static void free_memory(object *self) { MPI_Free_mem(self->memory); }

static void make_memory(object *self) {
    int bytes = draw_bytes();
    MPI_Alloc_mem(bytes, MPI_INFO_NULL, &self->memory);
    memset(self->memory, 1, bytes);
    self->release = free_memory;
}

// ---- Communicators and what hangs on them

static void free_comm(object *self) { MPI_Comm_free(&self->comm); }

static void make_comm(object *self) {
    switch (below(4)) {
    case 0: MPI_Comm_dup(MPI_COMM_WORLD, &self->comm); break;
    case 1: MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &self->comm); break;
    case 2: MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &(int){1}, false, &self->comm); break;
    default:
        MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &left, MPI_UNWEIGHTED, 1, &right,
                                       MPI_UNWEIGHTED, MPI_INFO_NULL, false, &self->comm);
    }
    MPI_Comm_set_name(self->comm, "soak");
    for (int barriers = below(24); barriers > 0; barriers--) MPI_Barrier(self->comm);
    self->release = free_comm;
}

static void free_group(object *self) { MPI_Group_free(&self->group); }

static void make_group(object *self) {
    self->group = group_of(1, &(int){below(ranks)});
    self->release = free_group;
}

static void free_keyval(object *self) {
    MPI_Comm_delete_attr(MPI_COMM_WORLD, self->keyval);
    MPI_Comm_free_keyval(&self->keyval);
}

static void make_keyval(object *self) {
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &self->keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, self->keyval, self);
    self->release = free_keyval;
}

static void never_called(MPI_Comm *comm, int *code, ...) { CHECK(!comm && !code); }

static void free_errhandler(object *self) { MPI_Errhandler_free(&self->errhandler); }

static void make_errhandler(object *self) {
    MPI_Comm_create_errhandler(never_called, &self->errhandler);
    self->release = free_errhandler;
}

static void free_session(object *self) { MPI_Session_finalize(&self->session); }

static void make_session(object *self) {
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &self->session);
    self->release = free_session;
}

// ---- Messages

static void free_requests(object *self) {
    for (int i = 0; i < 2; i++) MPI_Request_free(&self->requests[i]);
}

static void make_requests(object *self) {
    int64_t *words = self->words;
    MPI_Request *requests = self->requests;
    if (below(2)) {
        MPI_Send_init(words, 1, MPI_INT64_T, right, 0, MPI_COMM_WORLD, requests);
        MPI_Recv_init(words + 1, 1, MPI_INT64_T, left, 0, MPI_COMM_WORLD, requests + 1);
    } else {
        MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, requests);
        MPI_Allreduce_init(words, words + 1, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD, MPI_INFO_NULL,
                           requests + 1);
    }
    words[0] = 7;
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK_EQUAL(words[1], 7);
    self->release = free_requests;
}

static void free_message(object *self) {
    MPI_Mrecv(self->words, 1, MPI_INT64_T, &self->message, MPI_STATUS_IGNORE);
    CHECK_EQUAL(self->words[0], left);
}

static void make_message(object *self) {
    int bytes = draw_bytes();
    char *data = must_allocate(bytes);
    MPI_Sendrecv_replace(data, bytes, MPI_BYTE, right, 1, left, 1, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    free(data);
    MPI_Request sent;
    self->words[1] = rank;
    MPI_Isend(self->words + 1, 1, MPI_INT64_T, right, 2, MPI_COMM_WORLD, &sent);
    MPI_Mprobe(left, 2, MPI_COMM_WORLD, &self->message, MPI_STATUS_IGNORE);
    MPI_Wait(&sent, MPI_STATUS_IGNORE);
    self->release = free_message;
}

// ---- The rest

static void free_datatype(object *self) { shape_free(&self->shape); }

static void make_datatype(object *self) {
    self->shape = draw_shape(1 + below(300), 4000);
    self->release = free_datatype;
}

static void free_info(object *self) { MPI_Info_free(&self->info); }

static void make_info(object *self) {
    self->info = info_with("key", "value");
    self->release = free_info;
}

static void keep_second(void *in, void *inout, int *count, MPI_Datatype *type) {
    CHECK(in && inout && count && type);
}

static void free_op(object *self) { MPI_Op_free(&self->op); }

static void make_op(object *self) {
    MPI_Op_create(keep_second, false, &self->op);
    MPI_Allreduce(MPI_IN_PLACE, self->words, 1, MPI_INT64_T, self->op, MPI_COMM_WORLD);
    self->release = free_op;
}

static void free_file(object *self) { MPI_File_close(&self->file); }

static void make_file(object *self) {
    char path[] = "/tmp/farside-soak-XXXXXX";
    CHECK(close(mkstemp(path)) == 0);
    CHECK_EQUAL(MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDWR, MPI_INFO_NULL, &self->file),
                MPI_SUCCESS);
    unlink(path);
    MPI_Request written;
    MPI_File_iwrite_at(self->file, 0, self->words, 2, MPI_INT64_T, &written);
    MPI_Wait(&written, MPI_STATUS_IGNORE);
    self->release = free_file;
}

// ---- The run

static object objects[LIVE];

static void release(object *self) {
    if (self->release) self->release(self);
    self->release = NULL;
}

static long run_for(double seconds, long least_steps) {
    static void (*const makers[])(object *) = {
        make_window,     make_window,  make_window,   make_shared_window,
        make_memory,     make_comm,    make_group,    make_keyval,
        make_errhandler, make_session, make_requests, make_message,
        make_datatype,   make_info,    make_op,       make_file};
    double end = MPI_Wtime() + seconds;
    long steps = 0;
    for (int goes_on = true; goes_on; steps++) {
        object *chosen = &objects[below(LIVE)];
        release(chosen);
        makers[below(LENGTH(makers))](chosen);
        goes_on = steps < least_steps || MPI_Wtime() < end;
        MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    for (int i = 0; i < LIVE; i++) release(&objects[i]);
    return steps;
}

enum { DESCRIPTORS, FILE_KIB, MAPPINGS, HEAP_KIB, RESIDENT_KIB, ADDRESS_KIB, MEASURES };

// Mapping the user's memory closes the descriptors of the cache of registrations, and the next
// large transfer opens them again. So whichever step came last, a measurement follows such a
// mapping.
static void end_with_created_window(void) {
    window last = window_open(ON_MALLOC, 1 << 20);
    window_close(&last);
}

// A request that cannot be met makes the library give up the blocks that it keeps for reuse.
static void measure(long held[MEASURES]) {
    void *impossible;
    end_with_created_window();
    CHECK_ERROR(MPI_Alloc_mem((MPI_Aint)1 << 50, MPI_INFO_NULL, &impossible), MPI_ERR_NO_MEM);
    malloc_trim(0);
    MPI_Barrier(MPI_COMM_WORLD);
    held[DESCRIPTORS] = descriptor_count();
    held[FILE_KIB] = node_file_kib();
    held[MAPPINGS] = mapping_count();
    held[HEAP_KIB] = heap_kib();
    held[RESIDENT_KIB] = status_kib("RssAnon:");
    held[ADDRESS_KIB] = status_kib("VmSize:") - (long)(mallinfo2().arena / 1024);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void) {
    static const char *const names[MEASURES] = {"descriptors",  "KiB in the node's file",
                                                "mappings",     "KiB of heap",
                                                "KiB resident", "KiB of address space"};
    mallopt(M_ARENA_MAX, 1); // or the first malloc of each thread reserves 64 MiB, whenever that is
    test_start();
    // What is left are bounded things that fill up slowly: views of peers' pools, rings, buffers.
    const long leeway[MEASURES] = {0, 1024L * ranks, 4L * ranks, 1024, 4096, 4 * 2048L * ranks};
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    random_state = (uint64_t)test_setting("TEST_SEED", 1);
    double seconds = (double)test_setting("TEST_SECONDS", 1);
    long early[MEASURES], late[MEASURES], steps = run_for(seconds / 20, WARM_STEPS);
    measure(early);
    steps += run_for(seconds - seconds / 20, WARM_STEPS);
    measure(late);
    for (int i = 0; i < (IS_SANITIZED ? MAPPINGS : MEASURES); i++) {
        if (rank == 0)
            printf("%s: %ld, and %ld after %ld steps\n", names[i], early[i], late[i], steps);
        if (late[i] > early[i] + leeway[i])
            test_fail(__FILE__, __LINE__, "%s grew from %ld to %ld", names[i], early[i], late[i]);
    }
    return test_finish();
}
