// A send and a receive in one call.
#include "mpi/p2p/arguments.h"

typedef struct {
    const void *buf;
    MPI_Count count;
    MPI_Datatype type;
    int peer, tag;
} half;

typedef struct {
    half send, receive;
    bool replace;
} halves;

static int parse(const halves *both, MPI_Comm comm, fs_p2p *send, fs_p2p *receive) {
    const half *out = &both->send, *in = &both->receive;
    FS_TRY(fs_p2p_from(FS_SEND_STANDARD, out->buf, out->count, out->type, out->peer, out->tag, comm,
                       send));
    return fs_p2p_from(FS_RECEIVE, in->buf, in->count, in->type, in->peer, in->tag, comm, receive);
}

static int exchange(const halves *both, MPI_Comm comm, MPI_Status *status) {
    fs_p2p send, receive;
    FS_TRY(parse(both, comm, &send, &receive));
    return fs_p2p_exchange(&send, &receive, both->replace, status);
}

static int start_exchange(const halves *both, MPI_Comm comm, MPI_Request *request) {
    fs_p2p send, receive;
    fs_request *made;
    FS_TRY(parse(both, comm, &send, &receive));
    FS_CHECK_POINTER(request);
    FS_TRY(fs_p2p_exchange_request(&send, &receive, both->replace, &made));
    *request = fs_request_handle(made, comm);
    return MPI_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): this takes types and parts of names
#define FORMS(name, suffix, Count, work, Result)                                                   \
    FS_API(name##suffix, const void *sendbuf, Count sendcount, MPI_Datatype sendtype, int dest,    \
           int sendtag, void *recvbuf, Count recvcount, MPI_Datatype recvtype, int source,         \
           int recvtag, MPI_Comm comm, Result *result) {                                           \
        halves both = {{sendbuf, sendcount, sendtype, dest, sendtag},                              \
                       {recvbuf, recvcount, recvtype, source, recvtag},                            \
                       false};                                                                     \
        return FS_CALL(comm, work(&both, comm, result));                                           \
    }                                                                                              \
    FS_API(name##_replace##suffix, void *buf, Count count, MPI_Datatype type, int dest,            \
           int sendtag, int source, int recvtag, MPI_Comm comm, Result *result) {                  \
        halves both = {                                                                            \
            {buf, count, type, dest, sendtag}, {buf, count, type, source, recvtag}, true};         \
        return FS_CALL(comm, work(&both, comm, result));                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

FORMS(Sendrecv, , int, exchange, MPI_Status)
FORMS(Sendrecv, _c, MPI_Count, exchange, MPI_Status)
FORMS(Isendrecv, , int, start_exchange, MPI_Request)
FORMS(Isendrecv, _c, MPI_Count, start_exchange, MPI_Request)
