// Sends and receives.
#include "mpi/p2p/arguments.h"

static FS_FLATTEN int blocking_send(fs_p2p_mode mode, const void *buf, MPI_Count count,
                                    MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    fs_p2p call;
    FS_TRY(fs_p2p_from(mode, buf, count, type, dest, tag, comm, &call));
    return fs_p2p_send(&call);
}

static FS_FLATTEN int blocking_receive(void *buf, MPI_Count count, MPI_Datatype type, int source,
                                       int tag, MPI_Comm comm, MPI_Status *status) {
    fs_p2p call;
    FS_TRY(fs_p2p_from(FS_RECEIVE, buf, count, type, source, tag, comm, &call));
    return fs_p2p_receive(&call, status);
}

static int make_request(fs_p2p_mode mode, bool persistent, const void *buf, MPI_Count count,
                        MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request) {
    fs_p2p call;
    fs_request *made;
    FS_TRY(fs_p2p_from(mode, buf, count, type, peer, tag, comm, &call));
    FS_CHECK_POINTER(request);
    FS_TRY(fs_p2p_request(&call, persistent, &made));
    *request = fs_request_handle(made, comm);
    return MPI_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): these take types and parts of names
#define REQUEST_FORM(name, mode, persistent, Buffer, Count)                                        \
    FS_API(name, Buffer buf, Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,     \
           MPI_Request *request) {                                                                 \
        return FS_CALL(                                                                            \
            comm, make_request(mode, persistent, buf, count, type, peer, tag, comm, request));     \
    }

#define SEND_FORMS(name, nonblocking_name, suffix, mode, Count)                                    \
    FS_API(name##suffix, const void *buf, Count count, MPI_Datatype type, int dest, int tag,       \
           MPI_Comm comm) {                                                                        \
        return FS_CALL(comm, blocking_send(mode, buf, count, type, dest, tag, comm));              \
    }                                                                                              \
    REQUEST_FORM(nonblocking_name##suffix, mode, false, const void *, Count)                       \
    REQUEST_FORM(name##_init##suffix, mode, true, const void *, Count)

#define SEND_MODE(name, nonblocking_name, mode)                                                    \
    SEND_FORMS(name, nonblocking_name, , mode, int)                                                \
    SEND_FORMS(name, nonblocking_name, _c, mode, MPI_Count)

#define RECEIVE_FORMS(suffix, Count)                                                               \
    FS_API(Recv##suffix, void *buf, Count count, MPI_Datatype type, int source, int tag,           \
           MPI_Comm comm, MPI_Status *status) {                                                    \
        return FS_CALL(comm, blocking_receive(buf, count, type, source, tag, comm, status));       \
    }                                                                                              \
    REQUEST_FORM(Irecv##suffix, FS_RECEIVE, false, void *, Count)                                  \
    REQUEST_FORM(Recv_init##suffix, FS_RECEIVE, true, void *, Count)
// NOLINTEND(bugprone-macro-parentheses)

SEND_MODE(Send, Isend, FS_SEND_STANDARD)
SEND_MODE(Rsend, Irsend, FS_SEND_STANDARD)
SEND_MODE(Ssend, Issend, FS_SEND_SYNCHRONOUS)
SEND_MODE(Bsend, Ibsend, FS_SEND_BUFFERED)
RECEIVE_FORMS(, int)
RECEIVE_FORMS(_c, MPI_Count)
