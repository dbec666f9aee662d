// Probes, and receiving a message that a probe has matched.
#include "mpi/p2p/arguments.h"

#include "comm/p2p/observer.h"

#include <stdlib.h>

// What a message handle names.
typedef struct {
    fs_message *message;
    MPI_Comm comm;
} matched;

// Waits unless there is a `flag`, and takes the message if there is a `message`.
static int probe(int source, int tag, MPI_Comm handle, int *flag, MPI_Message *message,
                 MPI_Status *status) {
    fs_comm *comm;
    fs_envelope wanted;
    FS_TRY(fs_comm_from(handle, &comm));
    FS_TRY(fs_envelope_from(comm, source, tag, true, &wanted));
    if (source == MPI_PROC_NULL) {
        fs_status_set(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
        if (flag) *flag = true;
        if (message) *message = MPI_MESSAGE_NO_PROC;
        return MPI_SUCCESS;
    }
    fs_message *found = fs_p2p_probe(&wanted, !flag, status);
    if (flag) *flag = found != NULL;
    if (message) *message = MPI_MESSAGE_NULL;
    if (message && found) {
        fs_match_take(found);
        matched *taken = FS_NEW(matched);
        *taken = (matched){found, handle};
        *message = fs_handle_create(FS_KIND_MESSAGE, taken);
    }
    if (found) FS_OBSERVE_MESSAGE(seen, found->mark); // last, since another thread may then take it
    return MPI_SUCCESS;
}

static int iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status) {
    FS_CHECK_POINTER(flag);
    return probe(source, tag, comm, flag, NULL, status);
}

static int mprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                  MPI_Status *status) {
    FS_CHECK_POINTER(message);
    return probe(source, tag, comm, flag, message, status);
}

static int improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                   MPI_Status *status) {
    FS_CHECK_POINTER(flag);
    return mprobe(source, tag, comm, flag, message, status);
}

FS_PROFILED(MPI_Probe);
int PMPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status) {
    return FS_CALL(comm, probe(source, tag, comm, NULL, NULL, status));
}

FS_PROFILED(MPI_Iprobe);
int PMPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status) {
    return FS_CALL(comm, iprobe(source, tag, comm, flag, status));
}

FS_PROFILED(MPI_Mprobe);
int PMPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status) {
    return FS_CALL(comm, mprobe(source, tag, comm, NULL, message, status));
}

FS_PROFILED(MPI_Improbe);
int PMPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                 MPI_Status *status) {
    return FS_CALL(comm, improbe(source, tag, comm, flag, message, status));
}

static int start_receive(void *buf, MPI_Count count, MPI_Datatype type, MPI_Message *message,
                         fs_request **out) {
    FS_CHECK_POINTER(message);
    matched *taken = fs_handle_find(FS_KIND_MESSAGE, *message);
    if (!taken && *message != MPI_MESSAGE_NO_PROC) {
        fs_handle_invalid(FS_KIND_MESSAGE, *message);
        return MPI_ERR_REQUEST;
    }
    MPI_Comm owner = taken ? taken->comm : FS_NO_OWNER;
    fs_buffer into;
    FS_TRY(fs_blame(owner, fs_buffer_from(buf, count, type, &into)));
    *out = fs_p2p_message_request(taken ? taken->message : NULL, &into);
    (*out)->owner = owner;
    if (taken) fs_handle_destroy(*message);
    free(taken);
    *message = MPI_MESSAGE_NULL;
    return MPI_SUCCESS;
}

static int mrecv(void *buf, MPI_Count count, MPI_Datatype type, MPI_Message *message,
                 MPI_Status *status) {
    fs_request *receive = NULL;
    FS_TRY(start_receive(buf, count, type, message, &receive));
    fs_request_wait(receive);
    int outcome = fs_blame(receive->owner, fs_request_report(receive, status));
    fs_request_free(receive);
    return outcome;
}

static int imrecv(void *buf, MPI_Count count, MPI_Datatype type, MPI_Message *message,
                  MPI_Request *request) {
    fs_request *receive = NULL;
    FS_CHECK_POINTER(request);
    FS_TRY(start_receive(buf, count, type, message, &receive));
    *request = fs_request_handle(receive, receive->owner);
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Mrecv);
int PMPI_Mrecv(void *buf, int count, MPI_Datatype type, MPI_Message *message, MPI_Status *status) {
    return FS_CALL(FS_NO_OWNER, mrecv(buf, count, type, message, status));
}

FS_PROFILED(MPI_Mrecv_c);
int PMPI_Mrecv_c(void *buf, MPI_Count count, MPI_Datatype type, MPI_Message *message,
                 MPI_Status *status) {
    return FS_CALL(FS_NO_OWNER, mrecv(buf, count, type, message, status));
}

FS_PROFILED(MPI_Imrecv);
int PMPI_Imrecv(void *buf, int count, MPI_Datatype type, MPI_Message *message,
                MPI_Request *request) {
    return FS_CALL(FS_NO_OWNER, imrecv(buf, count, type, message, request));
}

FS_PROFILED(MPI_Imrecv_c);
int PMPI_Imrecv_c(void *buf, MPI_Count count, MPI_Datatype type, MPI_Message *message,
                  MPI_Request *request) {
    return FS_CALL(FS_NO_OWNER, imrecv(buf, count, type, message, request));
}
