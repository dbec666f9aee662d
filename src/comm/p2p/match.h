// Matching receives with messages, in constant time however many of either are waiting.
#ifndef FS_COMM_P2P_MATCH_H
#define FS_COMM_P2P_MATCH_H

#include "comm/p2p/queues.h"
#include "mtl/direct.h"

#include <sys/queue.h>

// A receive's pattern says which of source and tag it leaves open. Pattern 0 is exact.
enum { FS_PATTERNS = 4 };

// A receive that waits for its message.
typedef struct {
    fs_queue_entry entry;
    uint64_t order; // among all postings; 0 unless it is posted
} fs_posting;

// What a sender says of its message.
typedef struct {
    uint64_t bytes;
    uint64_t send;    // the sender's cookie for the rendezvous; 0 if the data came along
    uint64_t address; // of the data, if it is contiguous; else 0
    fs_mtl_key key;   // if another node may read it there; else zeros
} fs_offer;

// A message that waits for its receive. It comes from malloc.
typedef struct fs_message {
    fs_queue_entry entries[FS_PATTERNS]; // the first one's key is the envelope
    TAILQ_ENTRY(fs_message) arrival;
    int rank; // the sender's, in its communicator
    fs_offer offer;
    uint64_t mark; // see observer.h
    char data[];
} fs_message;

// The posting's key is set.
void fs_match_post(fs_posting *posting);
void fs_match_withdraw(fs_posting *posting);
// Withdraws and returns the oldest posting that accepts `envelope`, if there is one.
fs_posting *fs_match_claim(const fs_envelope *envelope);

void fs_match_keep(fs_message *message);
// The oldest kept message that `wanted` accepts, or NULL.
fs_message *fs_match_find(const fs_envelope *wanted);
// The kept message that was offered under the cookie `send`, or NULL.
fs_message *fs_match_find_offer(const fs_envelope *envelope, uint64_t send);
// The caller then owns the message.
void fs_match_take(fs_message *message);

// Frees the messages that nobody received.
void fs_match_finalize(void);

#endif
