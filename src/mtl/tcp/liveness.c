// Telling a cut link from a peer that computes. The peer's kernel answers for it, so only the
// kernel's silence counts.
#include "mtl/tcp/tcp.h"

#include <netinet/tcp.h>

enum { PROBES = 3, LONGEST_PROBE_INTERVAL_S = 32767 };

static void set_option(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

void fs_tcp_probe_when_idle(int socket) {
    int timeout = fs_setting_number(FS_SETTING_LINK_TIMEOUT);
    int interval = FS_MIN(FS_MAX(timeout / (PROBES + 1), 1), LONGEST_PROBE_INTERVAL_S);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, timeout > 0);
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, interval);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, interval);
    set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, PROBES);
}

bool fs_tcp_has_timed_out(uint64_t silence_ns) {
    int timeout = fs_setting_number(FS_SETTING_LINK_TIMEOUT);
    return timeout > 0 && silence_ns / 1000000000 >= (uint64_t)timeout;
}

// TCP_USER_TIMEOUT would not do: it also ends a connection whose receiver is just not reading. Such
// a receiver is probed ever more rarely, but leaves no two probes in a row unanswered.
bool fs_tcp_is_cut(int socket) {
    struct tcp_info state;
    return getsockopt(socket, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){sizeof state}) == 0 &&
           (state.tcpi_retransmits >= 2 || state.tcpi_probes >= 2) &&
           fs_tcp_has_timed_out(state.tcpi_last_ack_recv * UINT64_C(1000000));
}
