// What the files that work on connections share. Private to this folder.
#ifndef FS_FABRIC_VERBS_CONNECTION_H
#define FS_FABRIC_VERBS_CONNECTION_H

#include "fabric/verbs/datagram.h"

// Buffers for sends to land in, with one registration.
typedef struct {
    struct ibv_mr *memory;
    struct ibv_qp *qp; // that they are posted to; NULL for the shared receive queue
} fs_verbs_receives;

typedef enum { FS_NO_DUTY, FS_DUTY_CLEANUP, FS_DUTY_WORD } fs_verbs_duty;

// A connection's queue pair, and all that is needed only while it has one.
typedef struct fs_verbs_pair {
    fs_verbs_connection *connection;
    struct ibv_qp *qp;
    fs_verbs_receives receives; // on a device without a shared receive queue

    // For queue.c.
    LIST_ENTRY(fs_verbs_pair) in_chained; // while queued > posted
    bool owes_read;                       // for which there was no room
    LIST_ENTRY(fs_verbs_pair) in_owing;
    struct fs_verbs_request chain[FS_VERBS_CHAIN];
    struct fs_verbs_lone_request {
        struct ibv_send_wr request;
        struct ibv_sge segment;
    } lone_write, lone_word;
    uint8_t duties[FS_VERBS_DEPTH]; // at each request's completion: fs_verbs_duty
    union fs_verbs_details {
        fs_verbs_cleanup cleanup;
        struct {
            uint64_t *landing;
            void *result;
        } word;
    } details[FS_VERBS_DEPTH];

    // For connect.c.
    bool is_ready, peer_is_ready; // each end can receive
    bool is_wanted;               // by this rank, when `queued` was as follows
    uint64_t queued_when_wanted, up_since_ns;
    bool is_closing, peer_has_drained;
    uint64_t peer_sends; // in all, once it has drained
    uint64_t work_seen;  // when it was last considered for closing
    TAILQ_ENTRY(fs_verbs_pair) in_all;
    bool is_unsettled; // it is being made or closed
    LIST_ENTRY(fs_verbs_pair) in_unsettled;
    uint64_t next_greeting_ns, pause_ns, silence_ns;
    uint64_t unroutable_ns; // since when, or 0
    unsigned route_tries;
} fs_verbs_pair;

enum { FS_VERBS_FEWEST_CONNECTIONS = 2 }; // one for this rank's calls, and one for its peers'

// ---- memory.c

// Half of a smaller transfer would take a second rail less time than its set-up does.
enum { FS_VERBS_STRIPED_BYTES = 256 * 1024 };

// A registration's handle. Only the first rail is sure to have one.
typedef struct {
    struct ibv_mr *on[FS_VERBS_RAILS];
} fs_verbs_memory;

void fs_verbs_memory_open(void);
void fs_verbs_memory_close(void);
// Whether locked memory has no limit.
bool fs_verbs_may_lock_freely(void);
// As fs_verbs_borrow, among the windows and the library's own memory alone.
fs_registration *fs_verbs_borrow_held(fs_span span, unsigned flags);

// ---- bounce.c

int fs_verbs_bounce_open(void);
void fs_verbs_bounce_close(void);

// The registered words. Peers read the first to confirm their writes, and such reads of ours land
// in the second. Each request that can be outstanding has one more, for an atomic's result.
enum { FS_VERBS_FLUSH_WORD, FS_VERBS_SINK_WORD, FS_VERBS_FIRST_FREE_WORD };
extern FS_INTERNAL struct fs_verbs_words {
    uint32_t key;
    uint64_t **next; // those from here on are free
    uint64_t *free[FS_VERBS_OUTSTANDING];
} fs_verbs_words;

// ---- rails.c

// After fs_verbs_bounce_open. A port that cannot be opened is left out.
void fs_verbs_rails_open(void);
void fs_verbs_rails_close(void);
// Makes the records of the further rails to a peer, unless it has done so before.
void fs_verbs_pair_rails(fs_verbs_connection *main);

// ---- queue.c

static inline void fs_verbs_note_if_idle(fs_verbs_connection *connection) {
    bool is_idle = connection->is_up && connection->completed == connection->queued;
    connection->idle_below = is_idle ? connection->inline_bytes + 1 : 0;
}

static inline void fs_verbs_set_up(fs_verbs_connection *connection, bool is_up) {
    connection->is_up = is_up;
    fs_verbs_note_if_idle(connection);
}

// Posts every chain, and the reads that there is now room for.
void fs_verbs_post_all(void);
// Cleans up after the work requests up to this number.
void fs_verbs_retire(fs_verbs_connection *connection, uint64_t number, bool succeeded);
// Confirms all that has been queued, and returns whether that is complete.
bool fs_verbs_drain(fs_verbs_connection *connection);
// For a queue pair that has been destroyed.
void fs_verbs_abandon(fs_verbs_connection *connection);

// ---- receive.c

// Marks the id of a receive. A send's id is its number on its connection.
#define FS_VERBS_RECEIVE_ID ((uint64_t)1 << 63)

// The most that can be posted at once, and the most connections that this allows.
int fs_verbs_most_receives(const fs_verbs_port *port);
int fs_verbs_receives_allow(const fs_verbs_port *port);
int fs_verbs_receives_open(void);
void fs_verbs_receives_close(void);
// Says in a queue pair's attributes where its receives come from.
void fs_verbs_plan_receives(struct ibv_qp_init_attr *wish);
// For a new queue pair, which is one of so many.
int fs_verbs_provide_receives(fs_verbs_pair *pair, size_t pairs);
void fs_verbs_take_receive(fs_verbs_connection *connection, const struct ibv_wc *completion);

// ---- events.c

// Reads the device's asynchronous events, and reports those that tell of a failure.
void fs_verbs_read_events(void);
// Ends the job as fs_lose_peer does, with a message that names both ends.
void fs_verbs_lose(const fs_verbs_connection *connection, const char *cause);

// ---- pair.c

// Gives the connection a queue pair, which can do nothing until it is ready.
int fs_verbs_pair_create(fs_verbs_connection *connection);
int fs_verbs_pair_make_ready(fs_verbs_connection *connection);
void fs_verbs_pair_destroy(fs_verbs_connection *connection);
fs_verbs_connection *fs_verbs_connection_of(size_t rail, uint32_t qp_number);

// ---- connect.c

int fs_verbs_connections_open(void);
void fs_verbs_connections_close(void);
// Takes the completion if it is a datagram's.
bool fs_verbs_take_datagram(const struct ibv_wc *completion);
// For when the peer has shown that its end is ready.
void fs_verbs_mark_up(fs_verbs_connection *connection);
// Carries on with making and closing connections, and returns whether any has changed.
bool fs_verbs_attend_connections(void);
bool fs_verbs_connections_are_settled(void);
// Whether one more queue pair would leave plenty for the connections that are really needed.
bool fs_verbs_has_pairs_to_spare(void);
// Whether a peer has greeted this rank lately, so that more may be about to.
bool fs_verbs_was_greeted_lately(void);

// ---- completion.c

void fs_verbs_polling_begin(void);
void fs_verbs_polling_end(void);

#endif
