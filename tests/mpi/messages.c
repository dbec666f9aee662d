// ranks: 1 2 3
// routes: all
// Each send mode at sizes around each change of protocol, with probes, truncation and cancelling.
#include "check.h"

#define WORLD MPI_COMM_WORLD
enum { MOST = 70001, UNTOUCHED = -1 };

typedef int send_function(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static int output[2 * MOST], input[2 * MOST];
static MPI_Datatype spaced[3]; // by the distance between its ints

static void prepare(int count, int send_step, int receive_step) {
    for (int i = 0; i < count; i++) output[i * send_step] = i * ranks + rank;
    memset(input, UNTOUCHED, (size_t)(count * receive_step + 1) * sizeof *input);
}

static void verify(int count, int step) {
    for (int i = 0; i < count; i++) CHECK_EQUAL(input[i * step], i * ranks + left);
    CHECK_EQUAL(input[count * step], UNTOUCHED);
}

static void pass_round(send_function *send, int count, int send_step, int receive_step, bool late) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    prepare(count, send_step, receive_step);
    if (!late) MPI_Irecv(input, count, spaced[receive_step], left, 7, WORLD, &requests[0]);
    MPI_Barrier(WORLD);
    send(output, count, spaced[send_step], right, 7, WORLD, &requests[1]);
    if (late) {
        MPI_Message message;
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, &statuses[0]);
        MPI_Imrecv(input, count, spaced[receive_step], &message, &requests[0]);
    }
    MPI_Waitall(2, requests, statuses);
    int received;
    MPI_Get_count(&statuses[0], MPI_INT, &received);
    CHECK(received == count && statuses[0].MPI_SOURCE == left && statuses[0].MPI_TAG == 7);
    verify(count, receive_step);
}

static void modes_deliver(void) {
    static const int counts[] = {0, 1, 4096, 4097, MOST - 1};
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (size_t size = 0; size < LENGTH(counts); size++)
        for (int variant = 0; variant < 8; variant++) {
            send_function *sends[] = {MPI_Isend, MPI_Issend, MPI_Ibsend};
            pass_round(sends[(variant + size) % 3], counts[size], 1 + variant % 2,
                       1 + variant / 2 % 2, variant / 4);
        }
    pass_round(MPI_Irsend, 5, 1, 1, false);
    void *buffer;
    MPI_Buffer_detach(&buffer, &(int){0});
    CHECK(buffer == MPI_BUFFER_AUTOMATIC);
}

static void truncation_keeps_to_the_buffer(int count) {
    prepare(count, 1, 1);
    CHECK_ERROR(MPI_Sendrecv(output, count, MPI_INT, right, 0, input, count / 2, MPI_INT, left, 0,
                             WORLD, MPI_STATUS_IGNORE),
                MPI_ERR_TRUNCATE);
    verify(count / 2, 1);
}

static void replacing_sends_the_old_data(void) {
    prepare(MOST, 1, 1);
    MPI_Sendrecv_replace(output, MOST, MPI_INT, right, 0, left, 0, WORLD, MPI_STATUS_IGNORE);
    memcpy(input, output, MOST * sizeof *input);
    verify(MOST, 1);
}

static void unmatched_operations_can_be_cancelled(void) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int flag;
    MPI_Issend(output, 1, MPI_INT, right, 1, WORLD, &requests[0]);
    MPI_Irecv(input, 1, MPI_INT, left, 2, WORLD, &requests[1]);
    MPI_Barrier(WORLD);
    MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    for (int i = 0; i < 2; i++) MPI_Cancel(&requests[i]);
    MPI_Waitall(2, requests, statuses);
    for (int i = 0; i < 2; i++) CHECK(!MPI_Test_cancelled(&statuses[i], &flag) && flag);
    MPI_Barrier(WORLD);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    MPI_Barrier(WORLD);
}

static void buffers_bound_what_is_in_flight(void) {
    static char room[MOST * sizeof(int) + MPI_BSEND_OVERHEAD];
    MPI_Request flush;
    prepare(MOST, 1, 1);
    CHECK_ERROR(MPI_Bsend(output, 1, MPI_INT, right, 0, WORLD), MPI_ERR_BUFFER);
    MPI_Comm_attach_buffer(WORLD, room, sizeof room);
    CHECK_ERROR(MPI_Bsend(output, MOST, MPI_INT, right, 0, WORLD), MPI_SUCCESS);
    CHECK_ERROR(MPI_Bsend(output, MOST, MPI_INT, right, 0, WORLD), MPI_ERR_BUFFER);
    memset(output, 0, sizeof output);
    MPI_Comm_iflush_buffer(WORLD, &flush);
    MPI_Barrier(WORLD);
    MPI_Recv(input, MOST, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    verify(MOST, 1);
    void *address;
    int size;
    MPI_Comm_detach_buffer(WORLD, &address, &size);
    CHECK(address == room && size == sizeof room);
}

static void partitions_need_not_line_up(int step) {
    enum { SENT = 6, RECEIVED = 4, TOTAL = 30000 };
    MPI_Request requests[2];
    MPI_Precv_init(input, RECEIVED, TOTAL / RECEIVED, spaced[step], left, 3, WORLD, MPI_INFO_NULL,
                   &requests[0]);
    MPI_Psend_init(output, SENT, TOTAL / SENT, MPI_INT, right, 3, WORLD, MPI_INFO_NULL,
                   &requests[1]);
    for (int round = 0; round < 2; round++) {
        int arrived = false;
        prepare(TOTAL, 1, step);
        MPI_Startall(2, requests);
        MPI_Pready_list(2, (int[]){5, 4}, requests[1]);
        while (!arrived) MPI_Parrived(requests[0], RECEIVED - 1, &arrived);
        CHECK_EQUAL(input[(TOTAL - 1) * step], (TOTAL - 1) * ranks + left);
        MPI_Parrived(requests[0], 2, &arrived);
        CHECK(!arrived);
        CHECK_ERROR(MPI_Pready(5, requests[1]), MPI_ERR_ARG);
        MPI_Barrier(WORLD);
        MPI_Pready_range(0, 3, requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        verify(TOTAL, step);
    }
    for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
}

static void bad_arguments_are_named(void) {
    CHECK_ERROR(MPI_Send(output, 1, MPI_INT, ranks, 0, WORLD), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Send(output, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Send(output, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD), MPI_ERR_TAG);
    CHECK_ERROR(MPI_Send(output, -1, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT);
    CHECK_ERROR(MPI_Send(output, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM);
}

int main(void) {
    test_start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    spaced[1] = MPI_INT;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced[2]);
    MPI_Type_commit(&spaced[2]);
    modes_deliver();
    truncation_keeps_to_the_buffer(10);
    truncation_keeps_to_the_buffer(MOST);
    replacing_sends_the_old_data();
    unmatched_operations_can_be_cancelled();
    buffers_bound_what_is_in_flight();
    partitions_need_not_line_up(1);
    partitions_need_not_line_up(2);
    bad_arguments_are_named();
    MPI_Type_free(&spaced[2]);
    return test_finish();
}
