// Sending without a copy: the kernel takes references to the caller's pages, by way of a pipe.
#include "mtl/tcp/tcp.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PIPE_BYTES = 256 * 1024, READ_END = 0, WRITE_END = 1 };

// One pipe serves every connection. What a socket has not taken stays in it for that socket.
static struct {
    bool is_open;
    int ends[2];
    int socket;
    size_t bytes;
} conduit;

static bool open_conduit(void) {
    if (conduit.is_open) return true;
    if (pipe2(conduit.ends, O_CLOEXEC | O_NONBLOCK) != 0) return false;
    fcntl(conduit.ends[WRITE_END], F_SETPIPE_SZ, PIPE_BYTES); // a smaller one is only slower
    return conduit.is_open = true;
}

bool fs_tcp_splice_load(int socket, const void *data, size_t bytes) {
    if (conduit.bytes > 0) return conduit.socket == socket;
    if (!open_conduit()) return false;
    ssize_t loaded = vmsplice(conduit.ends[WRITE_END], &(struct iovec){(void *)data, bytes}, 1,
                              SPLICE_F_NONBLOCK);
    if (loaded <= 0) return false;
    conduit.socket = socket;
    conduit.bytes = (size_t)loaded;
    return true;
}

// splice has no MSG_NOSIGNAL, so SIGPIPE is held back and discarded. Any short result may have
// raised it.
ssize_t fs_tcp_splice_send(size_t bytes_to_go) {
    sigset_t broken_pipe, previous;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &previous);
    ssize_t sent = splice(conduit.ends[READ_END], NULL, conduit.socket, NULL, conduit.bytes,
                          SPLICE_F_NONBLOCK | (bytes_to_go > conduit.bytes ? SPLICE_F_MORE : 0));
    int failure = errno;
    if (sent != (ssize_t)conduit.bytes) sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (sent > 0) conduit.bytes -= (size_t)sent;
    if (sent < 0 && failure != EAGAIN) fs_tcp_splice_close();
    errno = failure;
    return sent;
}

void fs_tcp_splice_close(void) {
    if (!conduit.is_open) return;
    close(conduit.ends[READ_END]);
    close(conduit.ends[WRITE_END]);
    conduit.is_open = false;
    conduit.bytes = 0;
}
