// Requests. Each kind embeds an fs_request and gives it a table of operations.
#ifndef FS_COMM_REQUEST_H
#define FS_COMM_REQUEST_H

#include "comm/awaited.h"
#include "comm/status.h"

typedef struct fs_request fs_request;

// All but `destroy` are optional.
typedef struct {
    // For a kind that has no event to call fs_request_complete from: whether it has finished. It
    // never waits. When the user frees such a request, it is destroyed at once, finished or not.
    bool (*test)(fs_request *request);
    // Starts a persistent request, which is already marked active.
    int (*start)(fs_request *request);
    int (*cancel)(fs_request *request);
    // The outcome of a finished request. `status` arrives empty. It may be asked more than once.
    int (*report)(fs_request *request, MPI_Status *status);
    // Runs just before `destroy`, for a kind whose end can fail.
    int (*retire)(fs_request *request);
    // Runs wherever a freed request completes, so perhaps on the agent.
    void (*destroy)(fs_request *request);
    // Lists what an active request waits for.
    void (*list_awaited)(fs_request *request, fs_awaited_list *list);
} fs_request_kind;

typedef enum {
    FS_REQUEST_ACTIVE,
    FS_REQUEST_FINISHED, // and the user has not yet been told
    FS_REQUEST_INACTIVE, // persistent, and not started
} fs_request_state;

// See MPIX_Request_set_observer.
typedef struct fs_request_observer {
    void (*tell)(void *state, int event);
    void *state;
    // The rest starts as zero.
    bool is_users;
    struct fs_request_observer *next;
} fs_request_observer;

struct fs_request {
    const fs_request_kind *kind;
    fs_request_state state;
    bool persistent;
    bool abandoned;                // freed while active
    const void *owner;             // the API layer's: whose error handler hears of a failure
    fs_request_observer *observer; // a list, from malloc; usually NULL
};

static inline void fs_request_init(fs_request *request, const fs_request_kind *kind) {
    *request = (fs_request){.kind = kind, .state = FS_REQUEST_ACTIVE};
}

static inline void fs_request_init_persistent(fs_request *request, const fs_request_kind *kind) {
    *request = (fs_request){.kind = kind, .state = FS_REQUEST_INACTIVE, .persistent = true};
}

// A request that has already succeeded. All callers share the one.
extern FS_INTERNAL fs_request fs_shared_finished_request;
static inline fs_request *fs_request_finished(void) { return &fs_shared_finished_request; }
// One of its own, which can have observers.
fs_request *fs_request_create_finished(void);

// Marks an active request finished. If the user has freed it, this destroys it, and only then can
// it fail.
int fs_request_complete(fs_request *request);

// Does not poll.
static inline bool fs_request_is_active(fs_request *request) {
    if (request->state == FS_REQUEST_ACTIVE && request->kind->test && request->kind->test(request))
        request->state = FS_REQUEST_FINISHED;
    return request->state == FS_REQUEST_ACTIVE;
}

// The user may give a request one observer, and the library any number.
int fs_request_observe(fs_request *request, fs_request_observer observer);
void fs_request_add_observer(fs_request *request, fs_request_observer observer);

// As the subject of a wait. A request that is not active adds nothing.
void fs_request_list_awaited(void *request, fs_awaited_list *list);

void fs_request_wait(fs_request *request);
int fs_request_start(fs_request *request);
// The outcome of a request that is not active. `status` may be NULL; its MPI_ERROR is left alone.
int fs_request_report(fs_request *request, MPI_Status *status);
// Destroys the request, now or when it completes.
int fs_request_free(fs_request *request);

#endif
