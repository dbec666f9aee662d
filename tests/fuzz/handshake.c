// The bytes that a caller sends to a rank's TCP listener, cut into two writes.
#include "fuzz.h"

#include "boot/boot.h"
#include "mtl/tcp/tcp.h"

#include <poll.h>
#include <unistd.h>

enum { RANKS = 4 };

static int admitted;

static void admit(int peer, int socket) {
    admitted = peer;
    close(socket);
}

static void serve(void) {
    while (poll(&(struct pollfd){fs_tcp_handshake_descriptor(), POLLIN, 0}, 1, 0) == 1)
        fs_tcp_handshake_poll();
}

// Straight back into the kernel's pool: thousands of calls would use up the ports otherwise.
static void reset(int socket) {
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(socket);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct {
        uint8_t cut, knows_key;
        unsigned char key[FS_JOB_KEY_BYTES];
        int32_t caller, callee;
    } __attribute__((packed)) call;
    fuzz_input input = {data, size};
    fuzz_take(&input, &call, sizeof call);
    REQUIRE(fs_settings_load() == MPI_SUCCESS && fs_boot_init() == MPI_SUCCESS);
    fs_job.size = RANKS;
    if (call.knows_key % 2) memcpy(call.key, fs_job.key, sizeof call.key);

    fs_tcp_contact contact;
    admitted = -1;
    REQUIRE(fs_tcp_handshake_open(admit) == MPI_SUCCESS && fs_tcp_find(0, &contact) == MPI_SUCCESS);
    int caller = fs_tcp_dial(&contact, 0);
    REQUIRE(poll(&(struct pollfd){caller, POLLOUT, 0}, 1, -1) == 1);
    size_t whole = sizeof call - offsetof(__typeof__(call), key), first = call.cut % whole;
    send(caller, call.key, first, MSG_NOSIGNAL);
    serve();
    send(caller, (char *)&call + sizeof call - whole + first, whole - first, MSG_NOSIGNAL);
    send(caller, input.next, input.left, MSG_NOSIGNAL);
    // The listener ends every call, by admitting it or by hanging up.
    while (poll(&(struct pollfd){caller, POLLRDHUP, 0}, 1, 0) == 0) serve();

    bool is_peer = call.knows_key % 2 && call.callee == 0 && call.caller > 0 && call.caller < RANKS;
    REQUIRE(admitted == (is_peer ? call.caller : -1));
    reset(caller);
    fs_tcp_handshake_close();
    fs_boot_finalize();
    return 0;
}
