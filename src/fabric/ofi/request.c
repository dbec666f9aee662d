// A provider refuses a request with -FI_EAGAIN while its queues are full, and while it connects to
// the peer. So each peer has a backlog, and one that is slow to answer holds up no other.
#include "fabric/ofi/request.h"

#include "core/agent.h"
#include "core/error.h"
#include "core/progress.h"

#include <stdlib.h>

enum { COMPLETIONS_PER_POLL = 16 };

uint64_t fs_ofi_deliveries;

// All but the receives. Those for which no completion will come end at the next poll.
static LIST_HEAD(, fs_ofi_request) posted, unreported;
static size_t posted_count;
static LIST_HEAD(, fs_ofi_peer) backlogged;
static STAILQ_HEAD(, fs_ofi_request) refused_receives = STAILQ_HEAD_INITIALIZER(refused_receives);

bool fs_ofi_is_busy(void) { return posted_count > 0 || !LIST_EMPTY(&backlogged); }

fs_ofi_peer *fs_ofi_awaited_peer(void) {
    const fs_ofi_request *each;
    LIST_FOREACH (each, &posted, in_posted)
        if (each->awaits_delivery) return each->peer;
    return NULL;
}

// ---- Failures

static void report(const fs_ofi_request *request, const char *cause) {
    static const char *const verbs[] = {[FS_OFI_SEND] = "a send",
                                        [FS_OFI_RECEIVE] = "a receive",
                                        [FS_OFI_WRITE] = "a write",
                                        [FS_OFI_READ] = "a read",
                                        [FS_OFI_ATOMIC] = "an atomic"};
    fs_text text = {0};
    fs_text_add(&text, "", "%s failed in libfabric's provider %s: %s",
                request ? verbs[request->verb] : "an operation", fs_ofi.address.provider, cause);
    fs_lose_peer(request && request->peer ? request->peer->rank : FS_UNKNOWN_PEER, text.chars);
}

// ---- Posting

static void add_to_backlog(fs_ofi_request *request) {
    fs_ofi_peer *peer = request->peer;
    if (STAILQ_EMPTY(&peer->backlog)) {
        LIST_INSERT_HEAD(&backlogged, peer, in_backlogged);
        fs_agent_attend();
    }
    STAILQ_INSERT_TAIL(&peer->backlog, request, in_backlog);
}

static fs_ofi_request *take_from_backlog(fs_ofi_peer *peer) {
    fs_ofi_request *request = STAILQ_FIRST(&peer->backlog);
    STAILQ_REMOVE_HEAD(&peer->backlog, in_backlog);
    if (STAILQ_EMPTY(&peer->backlog)) LIST_REMOVE(peer, in_backlogged);
    return request;
}

static ssize_t try_posting(fs_ofi_request *request) {
    ssize_t result = posted_count < FS_OFI_MOST_POSTED ? fs_ofi_post(request) : -FI_EAGAIN;
    if (result != 0) return result;
    LIST_INSERT_HEAD(fs_ofi_is_unreported(request) ? &unreported : &posted, request, in_posted);
    posted_count++;
    if (request->posted) request->posted(request);
    return 0;
}

static void post_receive(fs_ofi_request *request) {
    ssize_t result = fs_ofi_post(request);
    if (result == -FI_EAGAIN)
        STAILQ_INSERT_TAIL(&refused_receives, request, in_backlog);
    else if (result != 0)
        report(request, fs_fi.fi_strerror((int)-result));
}

// A failure is left to the next poll too, so that no request is done before this returns.
void fs_ofi_submit(fs_ofi_request *request) {
    if (request->verb == FS_OFI_RECEIVE)
        post_receive(request);
    else if (!STAILQ_EMPTY(&request->peer->backlog) || try_posting(request) != 0)
        add_to_backlog(request);
}

static bool retry_backlog(fs_ofi_peer *peer) {
    bool worked = false;
    for (fs_ofi_request *request; (request = STAILQ_FIRST(&peer->backlog)); worked = true) {
        ssize_t result = try_posting(request);
        if (result == -FI_EAGAIN) break;
        take_from_backlog(peer);
        peer->silent_seconds = 0;
        if (result == 0) continue;
        report(request, fs_fi.fi_strerror((int)-result));
        request->done(request);
    }
    return worked;
}

bool fs_ofi_is_refused(const fs_ofi_peer *peer) {
    return posted_count == 0 && !STAILQ_EMPTY(&peer->backlog);
}

static void discard_backlog(fs_ofi_peer *peer) {
    while (!STAILQ_EMPTY(&peer->backlog)) {
        fs_ofi_request *request = take_from_backlog(peer);
        request->done(request);
    }
}

void fs_ofi_give_up(fs_ofi_peer *peer, const char *cause) {
    const fs_ofi_request *oldest = STAILQ_FIRST(&peer->backlog), *each;
    LIST_FOREACH (each, &posted, in_posted)
        if (each->peer == peer) oldest = each;
    report(oldest, cause);
    discard_backlog(peer);
}

static bool retry_refused(void) {
    fs_ofi_request *receive = STAILQ_FIRST(&refused_receives);
    if (receive) {
        STAILQ_REMOVE_HEAD(&refused_receives, in_backlog);
        post_receive(receive);
    }
    bool worked = false;
    for (fs_ofi_peer *peer = LIST_FIRST(&backlogged), *next; peer; peer = next) {
        next = LIST_NEXT(peer, in_backlogged);
        worked |= retry_backlog(peer);
    }
    return worked;
}

// ---- Completions

static fs_ofi_request *request_of(void *context) {
    return context ? FS_CONTAINER(context, fs_ofi_request, context) : NULL;
}

static void complete(fs_ofi_request *request, size_t received_bytes) {
    if (request->verb == FS_OFI_RECEIVE) {
        request->bytes = received_bytes;
    } else {
        LIST_REMOVE(request, in_posted);
        posted_count--;
        fs_ofi_deliveries += request->awaits_delivery;
        if (request->awaits_delivery) request->peer->silent_seconds = 0;
    }
    request->done(request);
}

// A receive is cancelled by us, or by the end of its sender, which the launcher reports.
static void take_failure(void) {
    struct fi_cq_err_entry failure = {0};
    if (fi_cq_readerr(fs_ofi.completions, &failure, 0) != 1) return;
    fs_ofi_request *request = request_of(failure.op_context);
    char buffer[256] = "";
    const char *own_words = fi_cq_strerror(fs_ofi.completions, failure.prov_errno, failure.err_data,
                                           buffer, sizeof buffer);
    fs_text cause = {0};
    fs_text_add(&cause, "", "%s", fs_fi.fi_strerror(abs(failure.err)));
    if (failure.prov_errno != 0 && own_words) fs_text_add(&cause, " ", "(%s)", own_words);
    if (!request || request->verb != FS_OFI_RECEIVE || failure.err != FI_ECANCELED)
        report(request, cause.chars);
    if (request) complete(request, 0);
}

static bool end_unreported(void) {
    bool any = !LIST_EMPTY(&unreported);
    while (!LIST_EMPTY(&unreported)) complete(LIST_FIRST(&unreported), 0);
    return any;
}

// Reading the queue is also what gives the provider its progress.
bool fs_ofi_poll(void) {
    struct fi_cq_msg_entry entries[COMPLETIONS_PER_POLL];
    ssize_t count = fi_cq_read(fs_ofi.completions, entries, FS_LENGTH(entries));
    if (count == -FI_EAVAIL)
        take_failure();
    else if (count < 0 && count != -FI_EAGAIN && count != -FI_EINTR)
        report(NULL, fs_fi.fi_strerror((int)-count));
    for (ssize_t i = 0; i < count; i++) complete(request_of(entries[i].op_context), entries[i].len);
    bool worked = retry_refused();
    return end_unreported() || worked || count > 0 || count == -FI_EAVAIL;
}

// No provider announces that it would now take what it has refused.
static fs_rest arm(void) {
    if (end_unreported()) return FS_REST_NONE;
    if (fs_ofi.wait_object < 0) return FS_REST_NAP;
    int result = fi_trywait(fs_ofi.fabric, &(struct fid *){&fs_ofi.completions->fid}, 1);
    if (result == -FI_EAGAIN) return FS_REST_NONE;
    bool is_announced = result == 0 && LIST_EMPTY(&backlogged) && STAILQ_EMPTY(&refused_receives);
    return is_announced ? FS_REST_SLEEP : FS_REST_NAP;
}

static fs_source source = {.poll = fs_ofi_poll, .arm = arm};

void fs_ofi_polling_begin(void (*inspect)(void)) {
    source.inspect = inspect;
    source.costly = fs_ofi_provider.uses_sockets;
    if (fs_ofi.wait_object >= 0) fs_progress_watch(fs_ofi.wait_object);
    fs_progress_add(&source);
    fs_agent_attend();
}

void fs_ofi_polling_end(void) {
    fs_progress_remove(&source);
    if (fs_ofi.wait_object >= 0) fs_progress_unwatch(fs_ofi.wait_object);
}

void fs_ofi_discard_refused_receives(void) {
    for (fs_ofi_request *receive; (receive = STAILQ_FIRST(&refused_receives));) {
        STAILQ_REMOVE_HEAD(&refused_receives, in_backlog);
        complete(receive, 0);
    }
}

void fs_ofi_requests_discard(void) {
    fs_ofi_discard_refused_receives();
    end_unreported();
    while (!LIST_EMPTY(&posted)) complete(LIST_FIRST(&posted), 0);
    while (!LIST_EMPTY(&backlogged)) discard_backlog(LIST_FIRST(&backlogged));
}
