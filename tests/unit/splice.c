// The pipe that all TCP connections share to send without a copy.
#include "mtl/tcp/tcp.h"

#include "unit.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum { BYTES = 1024 * 1024, NEAR = 0, FAR = 1 };

static char sent[BYTES], received[BYTES];

static void open_pair(int ends[2]) {
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    setsockopt(ends[NEAR], SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int));
}

static void what_a_socket_leaves_in_the_pipe_is_kept_for_it(FS_UNUSED void **state) {
    int ends[2];
    size_t out = 0, in = 0, refusals = 0;
    open_pair(ends);
    for (size_t i = 0; i < BYTES; i++) sent[i] = (char)(i + i / 4099);
    while (in < BYTES) {
        if (out < BYTES) {
            assert_true(fs_tcp_splice_load(ends[NEAR], sent + out, BYTES - out));
            refusals += !fs_tcp_splice_load(ends[FAR], sent, BYTES);
            ssize_t taken = fs_tcp_splice_send(BYTES - out);
            assert_true(taken > 0 || errno == EAGAIN);
            out += taken > 0 ? (size_t)taken : 0;
        }
        ssize_t got = read(ends[FAR], received + in, FS_MIN(BYTES - in, 3000));
        in += got > 0 ? (size_t)got : 0;
    }
    assert_true(refusals > 0);
    assert_memory_equal(sent, received, BYTES);
    close(ends[NEAR]);
    close(ends[FAR]);
}

// SIGPIPE would end this program.
static void a_closed_socket_is_an_error_and_frees_the_pipe(FS_UNUSED void **state) {
    int ends[2];
    open_pair(ends);
    close(ends[FAR]);
    assert_true(fs_tcp_splice_load(ends[NEAR], sent, BYTES));
    assert_int_equal(fs_tcp_splice_send(BYTES), -1);
    assert_int_equal(errno, EPIPE);
    assert_true(fs_tcp_splice_load(ends[NEAR] + 1, sent, BYTES));
    fs_tcp_splice_close();
    close(ends[NEAR]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_socket_leaves_in_the_pipe_is_kept_for_it),
        cmocka_unit_test(a_closed_socket_is_an_error_and_frees_the_pipe)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
