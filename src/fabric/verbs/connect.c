// Making connections on first use, and closing idle ones when the queue pairs run out.
//
// The two ends do both by datagrams, so no other network is involved. A greeting states how far its
// sender's end is, and is repeated until an answer shows that the other end is far enough. So
// greetings may be lost, may cross, and may come twice.
//
// An end is ready (RTS) once it knows the other's queue pair. Work may be queued once both are
// ready. To close, an end queues no more and drains. It destroys its queue pair once both have
// drained and it has received all of the other's sends. That ends a generation, which orders the
// greetings.
//
// Nobody waits for ever. Only half of a rank's queue pairs may wait for a peer to make one, and any
// other can be closed with no more than an answer from the peer's agent.
#include "fabric/verbs/connection.h"

#include "core/agent.h"
#include "core/log.h"
#include "core/map.h"

#include <errno.h>
#include <stdlib.h>

enum {
    SHORTEST_PAUSE_NS = 4000000, // between greetings
    LONGEST_PAUSE_NS = 250000000,
    // A rank that has asked for a connection may keep it for this long before its first use.
    FIRST_USE_NS = 100000000,
    LATELY_NS = 1000000000,
    RETRY_NS = 250000000, // after the device has refused a queue pair
    ROUTE_TRIES = 10,
};

// Connections that wait for a queue pair.
typedef struct fs_verbs_wait_queue {
    TAILQ_HEAD(, fs_verbs_connection) connections;
    size_t length;
} wait_queue;

static fs_verbs_datagrams datagrams;
static fs_map by_peer;
static wait_queue incoming, outgoing; // the peer has made its end, and it has not
static uint64_t greeted_ns;

// The queue pairs to other ranks.
static struct {
    TAILQ_HEAD(, fs_verbs_pair) all; // those at the front are the first to be closed
    LIST_HEAD(, fs_verbs_pair) unsettled;
    size_t count, limit;
    uint64_t refused_ns, short_since_ns; // the last refusal; and the first while `count` is too low
    size_t half_open, closing;           // how many are not ready, and how many are closing
} pairs;

fs_verbs_connection *fs_verbs_find(int peer) { return fs_map_find(&by_peer, (uint64_t)peer); }

fs_verbs_connection *fs_verbs_connection_to(int peer, const fs_verbs_address *address) {
    fs_verbs_connection *connection = fs_verbs_find(peer);
    if (connection) return connection;
    connection = FS_NEW(fs_verbs_connection);
    connection->peer = peer;
    connection->main = connection;
    connection->address = *address;
    connection->address.name[sizeof address->name - 1] = '\0';
    fs_map_set(&by_peer, (uint64_t)peer, connection);
    return connection;
}

// `next` may be NULL.
static void move_to_queue(fs_verbs_connection *connection, wait_queue *next) {
    if (connection->wait_queue == next) return;
    if (connection->wait_queue) {
        TAILQ_REMOVE(&connection->wait_queue->connections, connection, in_wait_queue);
        connection->wait_queue->length--;
    }
    if (!(connection->wait_queue = next)) return;
    TAILQ_INSERT_TAIL(&next->connections, connection, in_wait_queue);
    next->length++;
    fs_agent_attend();
}

static void set_unsettled(fs_verbs_pair *pair, bool is_unsettled) {
    if (pair->is_unsettled == is_unsettled) return;
    if (!(pair->is_unsettled = is_unsettled)) {
        LIST_REMOVE(pair, in_unsettled);
        return;
    }
    pair->next_greeting_ns = pair->pause_ns = pair->silence_ns = pair->unroutable_ns = 0;
    LIST_INSERT_HEAD(&pairs.unsettled, pair, in_unsettled);
    fs_agent_attend();
}

static _Noreturn void fail_to_connect(const fs_verbs_connection *connection) {
    fs_fatal("cannot connect %s to rank %d, at %s: %s", fs_rails[connection->rail].address.name,
             connection->peer, connection->address.name, fs_error_cause());
}

// ---- One connection

static bool has_drained(fs_verbs_connection *connection) {
    return connection->pair && connection->pair->is_closing && fs_verbs_drain(connection);
}

static int greet(fs_verbs_connection *connection, bool wants_answer) {
    const fs_verbs_pair *pair = connection->pair;
    bool is_drained = has_drained(connection);
    fs_verbs_greeting state = {connection->generation,
                               pair ? pair->qp->qp_num : 0,
                               connection->sends,
                               pair && pair->is_ready,
                               is_drained,
                               connection->rail};
    return fs_verbs_datagram_send(
        &datagrams, connection->peer, &connection->main->address,
        (fs_verbs_datagram){.wants_answer = wants_answer, .greeting = state});
}

// On RoCE the kernel looks up the peer's Ethernet address here. If that times out, the peer's next
// greeting brings another try.
static void make_ready(fs_verbs_connection *connection) {
    fs_verbs_pair *pair = connection->pair;
    if (pair->is_ready || !connection->peer_qp) return;
    if (fs_verbs_pair_make_ready(connection) == MPI_SUCCESS) {
        pair->is_ready = true;
        pairs.half_open--;
    } else if (errno != ETIMEDOUT || ++pair->route_tries == ROUTE_TRIES) {
        fail_to_connect(connection);
    }
}

void fs_verbs_mark_up(fs_verbs_connection *connection) {
    fs_verbs_pair *pair = connection->pair;
    if (FS_LIKELY(pair->peer_is_ready) || !pair->is_ready) return;
    pair->peer_is_ready = true;
    pair->up_since_ns = fs_now_ns();
    fs_verbs_set_up(connection, !pair->is_closing);
}

static void mark_wanted(fs_verbs_pair *pair) {
    if (pair->is_wanted || pair->is_closing) return;
    pair->is_wanted = true;
    pair->queued_when_wanted = pair->connection->queued;
    set_unsettled(pair, true);
}

// Without this rule, ranks that take turns at their queue pairs might never get any work done.
static bool awaits_first_use(const fs_verbs_pair *pair, uint64_t now_ns) {
    return pair->is_wanted && pair->connection->queued == pair->queued_when_wanted &&
           (!pair->peer_is_ready || now_ns < pair->up_since_ns + FIRST_USE_NS);
}

static void begin_closing(fs_verbs_pair *pair) {
    pair->is_closing = true;
    fs_verbs_set_up(pair->connection, false);
    pairs.closing++;
    fs_verbs_post(pair->connection);
    set_unsettled(pair, false); // for a first greeting at once
    set_unsettled(pair, true);
}

static void drop_pair(fs_verbs_connection *connection) {
    fs_verbs_pair *pair = connection->pair;
    set_unsettled(pair, false);
    TAILQ_REMOVE(&pairs.all, pair, in_all);
    pairs.count--;
    pairs.half_open -= !pair->is_ready;
    pairs.closing -= pair->is_closing;
    fs_verbs_pair_destroy(connection);
}

// Whoever still has work for the connection asks for it again.
static void end_generation(fs_verbs_connection *connection) {
    if (connection->pair) drop_pair(connection);
    move_to_queue(connection, NULL);
    connection->generation++;
    connection->peer_qp = 0;
}

static bool can_finish_closing(fs_verbs_connection *connection) {
    return has_drained(connection) && connection->pair->peer_has_drained &&
           connection->receives == connection->pair->peer_sends;
}

// ---- Greetings

static void note_peer_drained(fs_verbs_connection *connection, uint64_t sends) {
    if (connection->pair) {
        connection->pair->peer_has_drained = true;
        connection->pair->peer_sends = sends;
        set_unsettled(connection->pair, true);
    }
    if (!connection->pair || can_finish_closing(connection)) end_generation(connection);
}

static void note_peer_end(fs_verbs_connection *connection, const fs_verbs_greeting *state) {
    connection->peer_qp = state->qp;
    if (connection->pair) {
        make_ready(connection);
        if (state->is_ready) fs_verbs_mark_up(connection);
    } else {
        move_to_queue(connection, &incoming);
    }
    if (state->has_drained) note_peer_drained(connection, state->sends);
}

static fs_verbs_connection *connection_greeted(const fs_verbs_datagram *heard) {
    fs_verbs_connection *connection = fs_verbs_connection_to(heard->sender, &heard->address);
    if (heard->greeting.rail > 0) fs_verbs_pair_rails(connection);
    while (connection && connection->far_rail != heard->greeting.rail)
        connection = connection->next_rail;
    return connection;
}

// A peer in the next generation has finished closing, and can have sent nothing since.
static void take_greeting(const fs_verbs_datagram *heard) {
    fs_verbs_connection *connection = connection_greeted(heard);
    if (!connection) return;
    const fs_verbs_greeting *state = &heard->greeting;
    greeted_ns = fs_now_ns();
    if (connection->pair) connection->pair->silence_ns = connection->pair->unroutable_ns = 0;
    if (state->generation == connection->generation + 1)
        note_peer_drained(connection, state->sends);
    if (state->generation == connection->generation && state->qp) note_peer_end(connection, state);
    // A caller that is let in at once is answered then.
    bool is_let_in =
        connection->wait_queue == &incoming && pairs.count + incoming.length <= pairs.limit;
    if (heard->wants_answer && !is_let_in) greet(connection, false);
}

bool fs_verbs_take_datagram(const struct ibv_wc *completion) {
    if (completion->qp_num != datagrams.qp->qp_num) return false;
    fs_verbs_datagram heard;
    if (completion->status != IBV_WC_SUCCESS) {
        fs_verbs_read_events();
        fs_fatal("a datagram has failed on %s: %s", FS_NIC->address.name,
                 fs_ibv.ibv_wc_status_str(completion->status));
    }
    if (fs_verbs_datagram_complete(&datagrams, completion, &heard) && !heard.is_probe &&
        heard.sender != fs_job.rank)
        take_greeting(&heard);
    return true;
}

static bool is_past_limit(uint64_t waited_ns) {
    uint64_t limit_s = (uint64_t)fs_setting_number(FS_SETTING_LINK_TIMEOUT);
    return limit_s > 0 && waited_ns >= limit_s * 1000000000;
}

// Silence is counted by the greetings that went unanswered, and not by the clock, so that a job
// which has been suspended goes on. But the kernel takes a second to find that there is no route.
// So that is timed by the clock, and ends the greetings for this poll.
static void repeat_greeting(fs_verbs_pair *pair, uint64_t now_ns, bool *may_greet) {
    if (now_ns < pair->next_greeting_ns || !*may_greet || !fs_verbs_datagrams_have_room(&datagrams))
        return;
    fs_verbs_connection *connection = pair->connection;
    bool is_sent = *may_greet = greet(connection, true) == MPI_SUCCESS;
    pair->unroutable_ns = is_sent ? 0 : pair->unroutable_ns ? pair->unroutable_ns : now_ns;
    pair->silence_ns += pair->pause_ns;
    pair->pause_ns = FS_MIN(FS_MAX(2 * pair->pause_ns, SHORTEST_PAUSE_NS), LONGEST_PAUSE_NS);
    pair->next_greeting_ns = fs_now_ns() + pair->pause_ns;
    if (is_sent ? !connection->address.always_answers || !is_past_limit(pair->silence_ns)
                : !is_past_limit(now_ns - pair->unroutable_ns))
        return;
    fs_text cause = {0};
    fs_text_add(&cause, "", "it has been unreachable for %d s",
                fs_setting_number(FS_SETTING_LINK_TIMEOUT));
    if (!is_sent) fs_text_add(&cause, " ", "(%s)", fs_error_cause());
    pair->silence_ns = pair->unroutable_ns = 0;
    fs_verbs_lose(connection, cause.chars);
}

// Returns whether it has finished closing.
static bool attend_pair(fs_verbs_pair *pair, uint64_t now_ns, bool *may_greet) {
    fs_verbs_connection *connection = pair->connection;
    if (pair->peer_has_drained && !pair->is_closing && !awaits_first_use(pair, now_ns))
        begin_closing(pair);
    if (can_finish_closing(connection)) {
        end_generation(connection);
        greet(connection, false);
        return true;
    }
    if (pair->is_closing ? has_drained(connection) : !connection->is_up)
        repeat_greeting(pair, now_ns, may_greet);
    else if (!pair->is_closing && !pair->peer_has_drained)
        set_unsettled(pair, false);
    return false;
}

// ---- Sharing the queue pairs out

static size_t most_half_open(void) { return pairs.limit / 2; }

// Others use the device too, or locked memory has run out. This rank gives up a quarter of what it
// has, which leaves some for its neighbours, and later tries for more again.
static void lower_limit(const fs_verbs_connection *refused) {
    pairs.refused_ns = fs_now_ns();
    if (pairs.count >= FS_VERBS_FEWEST_CONNECTIONS || !pairs.short_since_ns)
        pairs.short_since_ns = pairs.count < FS_VERBS_FEWEST_CONNECTIONS ? pairs.refused_ns : 0;
    else if (is_past_limit(pairs.refused_ns - pairs.short_since_ns))
        fail_to_connect(refused);
    pairs.limit = FS_MAX(pairs.count - pairs.count / 4, FS_VERBS_FEWEST_CONNECTIONS);
    fs_verbose("verbs", "keeping to %zu connections: %s", pairs.limit, fs_error_cause());
    size_t half_open = 0;
    fs_verbs_pair *pair;
    TAILQ_FOREACH (pair, &pairs.all, in_all)
        if (!pair->is_ready && !pair->is_closing && ++half_open > most_half_open())
            begin_closing(pair);
}

static void raise_limit(uint64_t now_ns) {
    if (now_ns < pairs.refused_ns + RETRY_NS ||
        pairs.limit == (size_t)fs_verbs_connection_limit(FS_NIC->port))
        return;
    pairs.limit++;
    pairs.refused_ns = now_ns;
}

static void give_up_rail(fs_verbs_connection *rail) {
    if (!rail->was_refused)
        fs_verbose("verbs", "%s is no rail to rank %d: %s", fs_rails[rail->rail].address.name,
                   rail->peer, fs_error_cause());
    rail->was_refused = true;
    rail->is_wanted = false;
    move_to_queue(rail, NULL);
}

static void give_pair(fs_verbs_connection *connection) {
    if (fs_verbs_pair_create(connection) != MPI_SUCCESS) {
        connection->rail == 0 ? lower_limit(connection) : give_up_rail(connection);
        return;
    }
    move_to_queue(connection, NULL);
    TAILQ_INSERT_TAIL(&pairs.all, connection->pair, in_all);
    pairs.count++;
    pairs.half_open++;
    if (pairs.count >= FS_VERBS_FEWEST_CONNECTIONS) pairs.short_since_ns = 0;
    make_ready(connection);
    if (connection->peer_qp) greet(connection, false);
    if (connection->is_wanted) mark_wanted(connection->pair);
    connection->is_wanted = false;
}

static size_t outgoing_allowed(void) {
    return pairs.half_open < most_half_open()
               ? FS_MIN(outgoing.length, most_half_open() - pairs.half_open)
               : 0;
}

// The two queues take turns.
static fs_verbs_connection *next_waiting(void) {
    static bool is_outgoing_turn;
    is_outgoing_turn = !is_outgoing_turn;
    bool takes_outgoing = outgoing_allowed() > 0 && (is_outgoing_turn || incoming.length == 0);
    return TAILQ_FIRST(takes_outgoing ? &outgoing.connections : &incoming.connections);
}

// One that has been used since it was last at the front goes to the back instead.
static bool close_an_idle_pair(uint64_t now_ns) {
    for (size_t tries = 0; tries < 2 * pairs.count; tries++) {
        fs_verbs_pair *pair = TAILQ_FIRST(&pairs.all);
        TAILQ_REMOVE(&pairs.all, pair, in_all);
        TAILQ_INSERT_TAIL(&pairs.all, pair, in_all);
        uint64_t work = pair->connection->queued + pair->connection->receives;
        bool is_idle = work == pair->work_seen;
        pair->work_seen = work;
        if (!is_idle || !pair->is_ready || pair->is_closing || awaits_first_use(pair, now_ns))
            continue;
        begin_closing(pair);
        return true;
    }
    return false;
}

// A rank that cannot have even the fewest has none to close, and can only ask again.
static bool may_make_pair(uint64_t now_ns) {
    return pairs.count < pairs.limit &&
           (!pairs.short_since_ns || now_ns >= pairs.refused_ns + RETRY_NS);
}

static void serve_wait_queues(uint64_t now_ns) {
    for (fs_verbs_connection *next; may_make_pair(now_ns) && (next = next_waiting());)
        give_pair(next);
    size_t needed = FS_MIN(incoming.length + outgoing_allowed(), most_half_open());
    if (needed > 0 && pairs.count >= pairs.limit) raise_limit(now_ns);
    while (pairs.count - pairs.closing + needed > pairs.limit && close_an_idle_pair(now_ns))
        continue;
}

bool fs_verbs_connections_are_settled(void) {
    return LIST_EMPTY(&pairs.unsettled) && incoming.length + outgoing.length == 0;
}

bool fs_verbs_attend_connections(void) {
    if (FS_LIKELY(fs_verbs_connections_are_settled())) return false;
    uint64_t now_ns = fs_now_ns();
    size_t waiting = incoming.length + outgoing.length;
    serve_wait_queues(now_ns);
    bool worked = incoming.length + outgoing.length != waiting, may_greet = true;
    for (fs_verbs_pair *pair = LIST_FIRST(&pairs.unsettled), *next; pair; pair = next) {
        next = LIST_NEXT(pair, in_unsettled);
        worked |= attend_pair(pair, now_ns, &may_greet);
    }
    return worked;
}

void fs_verbs_want(fs_verbs_connection *connection) {
    if (connection->pair) {
        mark_wanted(connection->pair);
        return;
    }
    connection->is_wanted = true;
    if (!connection->wait_queue) move_to_queue(connection, &outgoing);
}

bool fs_verbs_has_pairs_to_spare(void) { return pairs.count < pairs.limit / 2; }

bool fs_verbs_was_greeted_lately(void) { return fs_now_ns() - greeted_ns < LATELY_NS; }

// A NIC's atomics on this rank's own memory need this one. It is never closed.
static int connect_to_self(void) {
    fs_verbs_connection *self = fs_verbs_connection_to(fs_job.rank, &FS_NIC->address);
    FS_TRY(fs_verbs_pair_create(self));
    self->peer_qp = self->pair->qp->qp_num;
    fs_verbs_set_up(self, true);
    return fs_verbs_pair_make_ready(self);
}

int fs_verbs_connections_open(void) {
    TAILQ_INIT(&pairs.all);
    TAILQ_INIT(&incoming.connections);
    TAILQ_INIT(&outgoing.connections);
    pairs.limit = (size_t)fs_verbs_connection_limit(FS_NIC->port);
    FS_TRY(fs_verbs_datagrams_open(&datagrams, FS_NIC));
    return connect_to_self();
}

static void destroy(void *record) {
    for (fs_verbs_connection *connection = record, *next; connection; connection = next) {
        next = connection->next_rail;
        if (connection->pair) fs_verbs_pair_destroy(connection);
        free(connection);
    }
}

void fs_verbs_connections_close(void) {
    fs_verbs_datagrams_close(&datagrams);
    fs_map_clear(&by_peer, destroy);
    pairs = (__typeof__(pairs)){0};
    incoming = outgoing = (wait_queue){0};
}
