// ranks: 1 3
// routes: files
// Pointers, sizes, hints, atomic mode, external32, and requests that need no help to finish.
#include "files.h"

#include <pthread.h>
#include <sys/stat.h>

static MPI_Offset ask(int (*query)(MPI_File, MPI_Offset *), MPI_File file) {
    MPI_Offset answer;
    query(file, &answer);
    return answer;
}

static void shared_pointer_hands_out_each_place_once(void) {
    enum { EACH = 50 };
    MPI_File file = open_scratch();
    set_view(file, 3, MPI_INT, MPI_INT, "native");
    for (int i = rank * EACH; i < (rank + 1) * EACH; i++) {
        MPI_Request request = MPI_REQUEST_NULL;
        if (i % 2)
            MPI_File_write_shared(file, &i, 1, MPI_INT, MPI_STATUS_IGNORE);
        else
            MPI_File_iwrite_shared(file, &i, 1, MPI_INT, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(ask(MPI_File_get_position_shared, file), ranks * EACH);
    MPI_File_seek_shared(file, -ranks * EACH, MPI_SEEK_END);
    int values[EACH], seen[3 * EACH] = {0};
    MPI_File_read_ordered(file, values, EACH, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < EACH; i++) seen[values[i]]++;
    MPI_Allreduce(MPI_IN_PLACE, seen, ranks * EACH, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < ranks * EACH; i++) CHECK_EQUAL(seen[i], 1);
    MPI_File_close(&file);
}

static void ordered_writes_append_in_rank_order(void) {
    MPI_File file = open_scratch();
    MPI_File_set_size(file, 5);
    MPI_File appending = open_path(path, MPI_MODE_WRONLY | MPI_MODE_APPEND);
    CHECK_EQUAL(ask(MPI_File_get_position, appending), 5);
    char letters[3], text[8] = "";
    memset(letters, 'a' + rank, sizeof letters);
    MPI_File_write_ordered_begin(appending, letters, rank + 1, MPI_CHAR);
    MPI_File_write_ordered_end(appending, letters, MPI_STATUS_IGNORE);
    MPI_File_close(&appending);
    peek(5, text, sizeof text - 1);
    CHECK(strcmp(text, ranks == 1 ? "a" : "abbccc") == 0);
    MPI_File_preallocate(file, 2);
    CHECK_EQUAL(ask(MPI_File_get_size, file), 5 + strlen(text));
    MPI_File_preallocate(file, 100);
    CHECK_EQUAL(ask(MPI_File_get_size, file), 100);
    MPI_File_close(&file);
    CHECK(access(path, F_OK) != 0);
}

static void offsets_pass_4_gib(void) {
    const MPI_Offset far = (MPI_Offset)5 << 30;
    MPI_File file = open_scratch();
    int given[] = {rank, rank + 10}, taken[3] = {0};
    MPI_Request request;
    MPI_Status status;
    set_view(file, 4 * rank, MPI_INT, every(ranks, MPI_INT), "native");
    MPI_File_write_at_all(file, far, given, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Offset offset;
    MPI_File_get_byte_offset(file, far + 1, &offset);
    CHECK_EQUAL(offset, 4 * ((far + 1) * ranks + rank));
    CHECK(peek(offset, taken, 4) == 4 && taken[0] == rank + 10);
    MPI_File_iread_at(file, far, taken, 3, MPI_INT, &request);
    MPI_Wait(&request, &status);
    CHECK(count_of(&status, MPI_INT) == 2 && memcmp(given, taken, sizeof given) == 0);
    MPI_File_close(&file);
}

// With no MPI call to drive it, a write of many batches still reaches the file.
static void requests_finish_in_the_background(void) {
    enum { COUNT = 5000 };
    static int given[COUNT];
    given[COUNT - 1] = 42;
    MPI_File file = open_scratch();
    MPI_Request request;
    set_view(file, 4 * rank, MPI_INT, every(4, MPI_INT), "native");
    MPI_File_iwrite(file, given, COUNT, MPI_INT, &request);
    CHECK_EQUAL(ask(MPI_File_get_position, file), COUNT);
    for (int last = 0; last != 42; usleep(1000)) peek(16 * (COUNT - 1) + 4 * rank, &last, 4);
    MPI_Request_free(&request);
    MPI_File_close(&file);
}

static void several_collectives_overlap(void) {
    enum { CALLS = 8, COUNT = 500 };
    static int given[CALLS][COUNT], taken[CALLS][COUNT];
    MPI_Request requests[CALLS];
    MPI_File file = open_scratch();
    set_view(file, 4 * rank, MPI_INT, every(ranks, MPI_INT), "native");
    set_hint(file, "cb_buffer_size", "1000");
    for (int call = 0; call < CALLS; call++) {
        for (int i = 0; i < COUNT; i++) given[call][i] = (call * COUNT + i) * ranks + rank;
        MPI_File_iwrite_all(file, given[call], COUNT, MPI_INT, &requests[call]);
    }
    MPI_Waitall(CALLS, requests, MPI_STATUSES_IGNORE);
    MPI_File_read_at_all(file, 0, taken, CALLS * COUNT, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(memcmp(given, taken, sizeof given) == 0);
    MPI_File_close(&file);
}

// Each access takes many system calls, yet no read sees parts of two writes.
static void *overwrite_and_look(void *argument) {
    enum { COUNT = 600 };
    static _Atomic int writes;
    int values[COUNT];
    for (int round = 0; round < 10; round++) {
        for (int i = 0, mark = ++writes * ranks + rank; i < COUNT; i++) values[i] = mark;
        MPI_File_write_at(argument, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_read_at(argument, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
        for (int i = 0; i < COUNT; i++) CHECK_EQUAL(values[i], values[0]);
    }
    return NULL;
}

static void atomic_accesses_do_not_mix(void) {
    MPI_File file = open_scratch();
    pthread_t other;
    set_view(file, 0, MPI_INT, every(2, MPI_INT), "native");
    MPI_File_set_atomicity(file, true);
    CHECK(pthread_create(&other, NULL, overwrite_and_look, file) == 0);
    overwrite_and_look(file);
    pthread_join(other, NULL);
    MPI_File_close(&file);
}

static MPI_Aint extent_in(MPI_File file, MPI_Datatype type) {
    MPI_Aint extent;
    MPI_File_get_type_extent(file, type, &extent);
    MPI_Type_free(&type);
    return extent;
}

// A long has four bytes there.
static void external32_has_its_own_layout(void) {
    MPI_File file = open_scratch();
    MPI_Datatype type;
    MPI_Type_create_subarray(2, (int[]){2, ranks}, (int[]){2, 1}, (int[]){0, rank}, MPI_ORDER_C,
                             MPI_LONG, &type);
    set_view(file, 0, MPI_LONG, type, " External32");
    long given[] = {0x01020300 + rank, -2, 7}, taken[4] = {0};
    MPI_Status status;
    MPI_File_write_all(file, given, 3, MPI_LONG, &status);
    CHECK_EQUAL(count_of(&status, MPI_LONG), 3);
    unsigned char bytes[4];
    CHECK(peek(4 * rank, bytes, 4) == 4 && memcmp(bytes, (char[]){1, 2, 3, rank}, 4) == 0);
    CHECK_EQUAL(ask(MPI_File_get_size, file), 3 * 4 * ranks);
    MPI_File_read_at(file, 0, taken, 4, MPI_LONG, &status);
    CHECK(count_of(&status, MPI_LONG) == 3 && memcmp(given, taken, sizeof given) == 0);

    MPI_Type_vector(2, 2, 5, MPI_LONG, &type);
    CHECK_EQUAL(extent_in(file, type), 7 * 4);
    MPI_Type_create_hvector(2, 2, 100, MPI_LONG, &type);
    CHECK_EQUAL(extent_in(file, type), 100 + 2 * 4);
    MPI_Type_indexed(2, (int[]){1, 2}, (int[]){1, 4}, MPI_LONG, &type);
    CHECK_EQUAL(extent_in(file, type), 5 * 4);
    MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){0, 16},
                           (MPI_Datatype[]){MPI_LONG, MPI_CHAR}, &type);
    CHECK_EQUAL(extent_in(file, type), 17);
    CHECK_EQUAL(extent_in(file, every(3, MPI_LONG)), 3 * sizeof(long));

    char datarep[MPI_MAX_DATAREP_STRING];
    MPI_Datatype etype;
    MPI_File_get_view(file, &(MPI_Offset){0}, &etype, &type, datarep);
    CHECK(etype == MPI_LONG && strcmp(datarep, "external32") == 0);
    CHECK_EQUAL(extent_in(file, type), 2 * 4 * ranks);
    MPI_File_close(&file);
}

static void a_view_for_reading_may_overlap(void) {
    MPI_File file = open_scratch();
    MPI_File_write_at_all(file, 0, "abcdef", 6, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File reading = open_path(path, MPI_MODE_RDONLY);
    MPI_Datatype type;
    char text[7] = "";
    MPI_Type_indexed(2, (int[]){2, 1}, (int[]){0, 1}, MPI_CHAR, &type);
    set_view(reading, 0, MPI_CHAR, type, "native");
    MPI_File_read_all(reading, text, 6, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK(strcmp(text, "abbcdd") == 0);
    MPI_Type_indexed(2, (int[]){3, 1}, (int[]){0, 1}, MPI_CHAR, &type); // one block inside another
    set_view(reading, 0, MPI_CHAR, type, "native");
    MPI_File_read_all(reading, text, 6, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK(strcmp(text, "abcbde") == 0);
    MPI_File_close(&reading);
    MPI_File_close(&file);
}

static bool reports(MPI_File file, const char *key, const char *expected) {
    char value[MPI_MAX_INFO_VAL] = "";
    MPI_Info info;
    MPI_File_get_info(file, &info);
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &(int){0});
    MPI_Info_free(&info);
    return strcmp(value, expected) == 0;
}

static void hints_are_those_of_rank_0(void) {
    MPI_Info info;
    MPI_File file;
    struct stat facts;
    MPI_Info_create(&info);
    MPI_Info_set(info, "file_perm", " 0600 ");
    MPI_Info_set(info, "cb_nodes", "1000");
    MPI_Info_set(info, "cb_buffer_size", rank == 0 ? "4096" : "100");
    MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE,
                  info, &file);
    MPI_Info_free(&info);
    CHECK(stat(path, &facts) == 0 && (facts.st_mode & 0777) == 0600);
    set_hint(file, "collective_buffering", " FALSE ");
    set_hint(file, "cb_buffer_size", "plenty");
    CHECK(reports(file, "collective_buffering", "false") && reports(file, "filename", path));
    CHECK(reports(file, "cb_buffer_size", "4096"));
    CHECK(reports(file, "cb_nodes", ranks == 1 ? "1" : "3"));
    const char *forced = getenv("FARSIDE_FBTL");
    CHECK(!forced || reports(file, "farside_fbtl", forced));
    MPI_File_close(&file);
}

int main(void) {
    test_start_threads(MPI_THREAD_MULTIPLE);
    const char *obstacle = files_start();
    if (obstacle) return test_skip(obstacle);
    shared_pointer_hands_out_each_place_once();
    ordered_writes_append_in_rank_order();
    offsets_pass_4_gib();
    requests_finish_in_the_background();
    several_collectives_overlap();
    atomic_accesses_do_not_mix();
    external32_has_its_own_layout();
    a_view_for_reading_may_overlap();
    hints_are_those_of_rank_0();
    return test_finish();
}
