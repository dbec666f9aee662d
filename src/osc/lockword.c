#include "osc/lockword.h"

// How long a new reader gives way to a waiting writer. Giving way for ever would deadlock a reader
// that holds the lock and waits for this one.
enum { COURTESY_NS = 2000000 };

static void by_nic(const fs_lockword *word, fs_osc_atomic atomic) {
    fs_osc_peer *peer = word->peer;
    atomic.address = peer->card.lock_address;
    if (peer->win->component->atomic(&peer->links[FS_LINK_NETWORK], peer->lock_key, &atomic) !=
        MPI_SUCCESS)
        fs_fatal("cannot work the window lock of rank %d: %s", peer->rank, fs_error_cause());
    fs_osc_peer_mark_dirty(peer);
    if (atomic.result)
        fs_osc_link_drain(peer, FS_LINK_NETWORK);
    else
        peer->win->component->flush(&peer->links[FS_LINK_NETWORK],
                                    peer->links[FS_LINK_NETWORK].last);
}

// Sequentially consistent: entering and leaving are the fences of a passive epoch.
static uint64_t fetch_add(const fs_lockword *word, uint64_t amount) {
    if (word->local)
        return amount ? atomic_fetch_add(word->local, amount) : atomic_load(word->local);
    uint64_t old;
    by_nic(word, (fs_osc_atomic){FS_OSC_WORD_ADD, .operand = amount, .result = &old});
    return old;
}

static uint64_t compare_swap(const fs_lockword *word, uint64_t expected, uint64_t value) {
    if (word->local)
        atomic_compare_exchange_strong(word->local, &expected, value);
    else
        by_nic(word, (fs_osc_atomic){FS_OSC_WORD_COMPARE_SWAP, 0, value, expected, &expected});
    return expected;
}

void fs_lockword_leave(const fs_lockword *word, bool writer) {
    uint64_t amount = -(writer ? FS_WRITER : FS_READER);
    if (word->local)
        atomic_fetch_add(word->local, amount);
    else
        by_nic(word, (fs_osc_atomic){FS_OSC_WORD_ADD, .operand = amount});
}

static uint64_t obstacles(const fs_lockword *word, bool writer, uint64_t wanted_ns) {
    if (writer) return word->writers_share ? FS_READERS : FS_READERS | FS_WRITERS;
    bool courteous = wanted_ns == 0 || fs_now_ns() - wanted_ns < COURTESY_NS;
    return courteous ? FS_WRITERS | FS_WANTED : FS_WRITERS;
}

// Other waiting writers raise the flag again at their next attempt.
static void lower_wanted(const fs_lockword *word, uint64_t seen) {
    for (uint64_t was;
         (seen & FS_WANTED) && (was = compare_swap(word, seen, seen & ~FS_WANTED)) != seen;)
        seen = was;
}

// An attempt counts itself in, and out again if it finds an obstacle. That would obstruct others
// in turn, so later attempts look first.
bool fs_lockword_try(const fs_lockword *word, bool writer, uint64_t *wanted_ns) {
    uint64_t blocking = obstacles(word, writer, *wanted_ns), unit = writer ? FS_WRITER : FS_READER;
    if (*wanted_ns != 0) {
        uint64_t seen = fetch_add(word, 0);
        if (writer && (seen & FS_READERS) && !(seen & FS_WANTED))
            compare_swap(word, seen, seen | FS_WANTED);
        if (seen & blocking) return false;
    }
    uint64_t old = fetch_add(word, unit);
    if (old & blocking) {
        fs_lockword_leave(word, writer);
        if (*wanted_ns == 0) *wanted_ns = fs_now_ns();
        return false;
    }
    if (writer) lower_wanted(word, old + unit);
    return true;
}
