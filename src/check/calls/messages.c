// A sender's clock travels just ahead of its message, unless it is the one that went last. The
// message is marked on arrival with the number of that clock.
#include "check/calls/messages.h"

#include "boot/boot.h"
#include "check/findings/finding.h"
#include "check/order/thread.h"
#include "comm/p2p/observer.h"
#include "osc/monitor/watch.h"

#include <stdlib.h>

enum { MOST_STAMPS = 1 << 20, STAMPS_IN_OVERHEAD = 16 };

typedef struct {
    fs_clock sent, match_sent;
    fs_clock matched; // what it knew when it posted the receives that have met this rank's offers
    uint64_t latest;  // the number of its last clock, or 0
    fs_clock evicted; // the union of its clocks that there was no more room for
    uint64_t last_evicted;
} peer_state;

typedef struct {
    peer_state *sender;
    fs_clock clock;
} kept_clock;

static fs_map peers, kept; // by rank; and by number, from `oldest` on
static uint64_t oldest = 1, newest;
static size_t stamps_kept;
static fs_clock posted; // what this rank's threads knew when they posted their receives

static peer_state *peer_at(int rank) {
    peer_state *peer = fs_map_find(&peers, (uint64_t)rank);
    if (!peer) fs_map_set(&peers, (uint64_t)rank, peer = FS_NEW(peer_state));
    return peer;
}

static bool is_programs(const fs_envelope *envelope) {
    return envelope->peer != MPI_PROC_NULL && fs_lane_is_programs(envelope->context % FS_LANES);
}

static void send_if_changed(int rank, fs_note_kind kind, const fs_clock *clock, fs_clock *last) {
    if (fs_clocks_equal(clock, last)) return;
    fs_clock_assign(last, clock);
    fs_note note = {0};
    fs_note_put_clock(&note, clock);
    fs_note_send(rank, kind, &note);
}

// ---- From sender to receiver

// A note to this rank itself overtakes the messages that are on their way.
static void sending(const fs_envelope *to, const fs_buffer *buffer) {
    if (!is_programs(to)) return;
    fs_thread_use_buffer(fs_osc_watched_call(), buffer, fs_buffer_bytes(buffer), false);
    fs_clock known = fs_thread_release(to->peer);
    peer_state *peer = peer_at(to->peer);
    if (to->peer == fs_job.rank) fs_clock_join(&known, &peer->sent);
    send_if_changed(to->peer, FS_NOTE_MESSAGE_CLOCK, &known, &peer->sent);
    fs_clock_clear(&known);
}

static void evict_oldest(void) {
    kept_clock *evicted = fs_map_find(&kept, oldest);
    fs_map_remove(&kept, oldest);
    fs_clock_join(&evicted->sender->evicted, &evicted->clock);
    evicted->sender->last_evicted = oldest++;
    stamps_kept -= evicted->clock.count + STAMPS_IN_OVERHEAD;
    fs_clock_clear(&evicted->clock);
    free(evicted);
}

static void keep_clock(fs_note_reader *reader) {
    fs_clock clock = fs_note_take_clock(reader);
    kept_clock *added = FS_NEW(kept_clock);
    added->sender = peer_at(reader->source);
    added->sender->latest = ++newest;
    fs_clock_assign(&added->clock, &clock);
    fs_map_set(&kept, newest, added);
    stamps_kept += clock.count + STAMPS_IN_OVERHEAD;
    while (stamps_kept > MOST_STAMPS) evict_oldest();
}

static uint64_t arriving(const fs_envelope *from) {
    uint64_t number = is_programs(from) ? peer_at(from->peer)->latest : 0;
    return number ? number << FS_STAMP_RANK_BITS | (uint64_t)from->peer : 0;
}

static void seen(uint64_t mark) {
    uint64_t number = mark >> FS_STAMP_RANK_BITS;
    if (!number) return;
    fs_thread *thread = fs_thread_now();
    const kept_clock *found = fs_map_find(&kept, number);
    const peer_state *sender = peer_at((int)(mark % (1U << FS_STAMP_RANK_BITS)));
    if (!found && number < sender->last_evicted)
        fs_warn_of_forgetting("when a message was sent, which was received much later");
    fs_clock_join(&thread->clock, found ? &found->clock : &sender->evicted);
}

static void received(uint64_t mark, const fs_buffer *buffer, size_t bytes) {
    seen(mark);
    fs_thread_use_buffer(fs_osc_watched_call(), buffer, bytes, true);
}

// ---- From receiver to sender, for a synchronous send

// A partition's receive may start on the agent, and its send is not synchronous.
static void receiving(const fs_envelope *from) {
    if (!is_programs(from) || from->context % FS_LANES != FS_LANE_USER) return;
    fs_clock known = fs_thread_release(-1);
    fs_clock_join(&posted, &known);
    fs_clock_clear(&known);
}

static void accepting(const fs_envelope *from) {
    if (is_programs(from))
        send_if_changed(from->peer, FS_NOTE_MATCH_CLOCK, &posted, &peer_at(from->peer)->match_sent);
}

static void keep_match_clock(fs_note_reader *reader) {
    fs_clock clock = fs_note_take_clock(reader);
    fs_clock_join(&peer_at(reader->source)->matched, &clock);
}

static void acknowledged(const fs_envelope *to) {
    if (is_programs(to)) fs_thread_acquire(&peer_at(to->peer)->matched);
}

// ---- Opening and closing

void fs_check_messages_open(void) {
    static const fs_p2p_observer observer = {sending, receiving, arriving,    accepting,
                                             seen,    received,  acknowledged};
    fs_notes_listen(FS_NOTE_MESSAGE_CLOCK, keep_clock);
    fs_notes_listen(FS_NOTE_MATCH_CLOCK, keep_match_clock);
    fs_message_observer = &observer;
}

static void destroy_peer(void *value) {
    peer_state *peer = value;
    FS_CLOCKS_CLEAR(&peer->sent, &peer->match_sent, &peer->matched, &peer->evicted);
    free(peer);
}

void fs_check_messages_close(void) {
    fs_message_observer = NULL;
    while (oldest <= newest) evict_oldest();
    fs_map_clear(&kept, NULL);
    fs_map_clear(&peers, destroy_peer);
    fs_clock_clear(&posted);
}
