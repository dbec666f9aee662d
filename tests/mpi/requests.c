// ranks: 1
// The forms of waiting and testing, on null, persistent, failed and generalised requests.
#include "check.h"

#define SELF MPI_COMM_SELF

static void send(int tag, int count) { MPI_Send((int[]){tag, tag}, count, MPI_INT, 0, tag, SELF); }

static void lists_report_what_has_finished(void) {
    int values[3], index, flag, count, indices[4];
    MPI_Request requests[4] = {[3] = MPI_REQUEST_NULL};
    MPI_Status statuses[4];
    for (int i = 0; i < 3; i++) MPI_Recv_init(&values[i], 1, MPI_INT, 0, i, SELF, &requests[i]);
    MPI_Waitsome(4, requests, &count, indices, statuses);
    CHECK_EQUAL(count, MPI_UNDEFINED);
    MPI_Startall(3, requests);
    CHECK_ERROR(MPI_Start(&requests[0]), MPI_ERR_REQUEST);
    MPI_Testany(4, requests, &index, &flag, statuses);
    CHECK(!flag && index == MPI_UNDEFINED);

    send(2, 1);
    do MPI_Request_get_status_any(4, requests, &index, &flag, statuses);
    while (!flag);
    CHECK(index == 2 && values[2] == 2);
    MPI_Testall(4, requests, &flag, statuses);
    CHECK(!flag);
    MPI_Waitsome(4, requests, &count, indices, statuses);
    CHECK(count == 1 && indices[0] == 2 && statuses[0].MPI_TAG == 2);

    send(0, 1);
    send(1, 2);
    CHECK_ERROR(MPI_Waitall(4, requests, statuses), MPI_ERR_IN_STATUS);
    for (int i = 0; i < 4; i++)
        CHECK_ERROR(statuses[i].MPI_ERROR, i == 1 ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    CHECK_EQUAL(statuses[2].MPI_TAG, MPI_ANY_TAG);

    MPI_Request stale = requests[0];
    for (int i = 0; i < 3; i++) MPI_Request_free(&requests[i]);
    CHECK_ERROR(MPI_Wait(&stale, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
}

static void nobody_answers_at_once(void) {
    MPI_Status status;
    MPI_Message message;
    int count;
    MPI_Mprobe(MPI_PROC_NULL, 0, SELF, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(&count, 1, MPI_INT, &message, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && count == 0);
}

static int query(void *frees, MPI_Status *status) {
    CHECK_EQUAL(*(int *)frees, 0);
    return MPI_Status_set_elements(status, MPI_INT, 3);
}

static int count_free(void *frees) {
    ++*(int *)frees;
    return MPI_SUCCESS;
}

static void generalised_requests_call_back(void) {
    int frees = 0, count;
    MPI_Request request;
    MPI_Status status;
    MPI_Grequest_start(query, count_free, NULL, &frees, &request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    CHECK(!MPI_Get_count(&status, MPI_INT, &count) && count == 3 && frees == 1);
    CHECK(!MPI_Get_count(&status, MPI_DOUBLE, &count) && count == MPI_UNDEFINED);

    MPI_Grequest_start(query, count_free, NULL, &frees, &request);
    MPI_Request kept = request;
    MPI_Request_free(&request);
    CHECK_EQUAL(frees, 1);
    MPI_Grequest_complete(kept);
    CHECK_EQUAL(frees, 2);
}

int main(void) {
    test_start();
    MPI_Comm_set_errhandler(SELF, MPI_ERRORS_RETURN);
    lists_report_what_has_finished();
    nobody_answers_at_once();
    generalised_requests_call_back();
    return test_finish();
}
