// Holds each operation back for a random time before it starts, and again before its completion is
// reported. Nothing moves except while the completion queue is read.
#include "strict.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <time.h>

enum {
    USUAL_DELAY_NS = 20000,
    RARE_DELAY_NS = 300000,
    UNDELIVERED_NS = 20000000,
    STALL_NS = 2000000000,
    CONTEXT_PATTERN = 0xc7,
    PROVIDERS_CODE = 42,
    ENTRIES_PER_READ = 16,
};

static struct fi_ops_cq *real;
static strict_operation *operations; // the latest first
static size_t transmissions;
static int alarm_bell = -1; // in the wait object, and readable while something is held back

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void delay(strict_operation *operation) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    operation->due_ns = now_ns() + (state >> 60 ? (state >> 32) % USUAL_DELAY_NS : RARE_DELAY_NS);
}

static size_t context_bytes(void) {
    return strict_chosen()->mode & FI_CONTEXT2 ? sizeof(struct fi_context2) : 0;
}

static void add(strict_operation *operation) {
    operation->next = operations;
    operations = operation;
    transmissions += operation->kind != RECEIVE;
}

static void discard(strict_operation **place) {
    strict_operation *operation = *place;
    *place = operation->next;
    transmissions -= operation->kind != RECEIVE;
    strict_release_region(operation->region);
    free(operation);
}

bool strict_has_room(void) { return transmissions < strict_chosen()->queue_size; }

// The completion goes on as an operation of its own.
static void complete_early(strict_operation *write) {
    strict_operation *completion = malloc(sizeof *completion);
    strict_require(completion, "there is memory");
    *completion = *write;
    completion->state = IS_DONE;
    add(completion);
    write->context = NULL;
    write->region = NULL;
    write->due_ns += UNDELIVERED_NS;
}

static void stall_first_write(strict_operation *operation) {
    static bool has_stalled;
    if (has_stalled || operation->kind != WRITE || !strict_is_set("STRICT_STALL", "1")) return;
    has_stalled = true;
    operation->due_ns += STALL_NS;
}

void strict_hold(strict_operation *operation, bool completes_early) {
    memset(operation->context, CONTEXT_PATTERN, context_bytes());
    delay(operation);
    stall_first_write(operation);
    if (completes_early) complete_early(operation);
    add(operation);
    if (operation->error)
        operation->state = IS_DONE;
    else if (operation->kind == RECEIVE && strict_post(operation) == 0)
        operation->state = IS_POSTED;
    if (operation->state != IS_POSTED && alarm_bell >= 0) eventfd_write(alarm_bell, 1);
}

strict_operation *strict_find_posted(const void *context) {
    strict_operation *each = operations;
    while (each && !(each->context == context && each->state == IS_POSTED)) each = each->next;
    return each;
}

bool strict_is_idle(void) {
    for (const strict_operation *each = operations; each; each = each->next)
        if (each->state != IS_POSTED) return false;
    eventfd_read(alarm_bell, &(eventfd_t){0});
    return true;
}

void strict_discard_operations(void) {
    while (operations) discard(&operations);
}

// ---- Progress

static void end(strict_operation *operation, int error) {
    operation->state = IS_DONE;
    operation->error = error;
    delay(operation);
}

static void start_those_due(uint64_t now) {
    for (strict_operation *each = operations; each; each = each->next) {
        if (each->state != IS_HELD || each->due_ns > now) continue;
        ssize_t result = strict_post(each);
        if (result == 0)
            each->state = IS_POSTED;
        else if (result != -FI_EAGAIN)
            end(each, (int)-result);
    }
}

static void collect_real_completions(struct fid_cq *queue) {
    struct fi_cq_msg_entry entries[ENTRIES_PER_READ];
    struct fi_cq_err_entry failure = {0};
    ssize_t count = real->read(queue, entries, ENTRIES_PER_READ);
    for (ssize_t i = 0; i < count; i++) {
        strict_operation *operation = entries[i].op_context;
        if (operation->kind == RECEIVE) operation->bytes = entries[i].len;
        end(operation, 0);
    }
    if (count == -FI_EAVAIL && real->readerr(queue, &failure, 0) == 1 && failure.op_context)
        end(failure.op_context, abs(failure.err));
}

static strict_operation **next_to_report(bool has_failed) {
    uint64_t now = now_ns();
    for (strict_operation **place = &operations; *place;) {
        const strict_operation *each = *place;
        if (each->state == IS_DONE && !each->context)
            discard(place);
        else if (each->state == IS_DONE && each->due_ns <= now && (each->error != 0) == has_failed)
            return place;
        else
            place = &(*place)->next;
    }
    return NULL;
}

// Returns its context.
static void *report(strict_operation **place) {
    strict_operation *operation = *place;
    unsigned char *context = operation->context;
    for (size_t i = 0; i < context_bytes(); i++)
        strict_require(context[i] == CONTEXT_PATTERN, "FI_CONTEXT2 lends 64 bytes to the provider");
    if (operation->kind != SEND && operation->kind != WRITE && !operation->error)
        memcpy(operation->buffer, operation->copy, operation->bytes);
    discard(place);
    return context;
}

// The real library reads no entries when it only wants progress. The length of an entry is defined
// only for a receive.
static ssize_t read_queue(struct fid_cq *queue, void *buffer, size_t most) {
    if (most == 0) return real->read(queue, buffer, 0);
    struct fi_cq_msg_entry *entries = buffer;
    ssize_t count = 0;
    strict_enter();
    start_those_due(now_ns());
    collect_real_completions(queue);
    for (strict_operation **place; (size_t)count < most && (place = next_to_report(false));) {
        entries[count].len = (*place)->kind == RECEIVE ? (*place)->bytes : SIZE_MAX;
        entries[count++].op_context = report(place);
    }
    if (count == 0) count = next_to_report(true) ? -FI_EAVAIL : -FI_EAGAIN;
    strict_leave();
    return count;
}

static ssize_t read_failure(struct fid_cq *queue, struct fi_cq_err_entry *failure, uint64_t flags) {
    strict_require(queue && !flags, "fi_cq_readerr takes no flags");
    strict_operation **place = next_to_report(true);
    if (!place) return -FI_EAGAIN;
    failure->err = (*place)->error;
    failure->prov_errno = PROVIDERS_CODE;
    failure->op_context = report(place);
    return 1;
}

static const char *explain(struct fid_cq *queue, int code, const void *data, char *buffer,
                           size_t bytes) {
    strict_require(queue && code == PROVIDERS_CODE && !data && buffer && bytes > 0,
                   "fi_cq_strerror is given what fi_cq_readerr gave");
    return "the shim's own words";
}

// The real wait object is an epoll set.
void strict_take_over_completions(struct fid_cq *queue, bool has_wait_object) {
    static struct fi_ops_cq ours;
    STRICT_TAKE_OVER(queue->ops, real, ours);
    ours.read = read_queue;
    ours.readerr = read_failure;
    ours.strerror = explain;
    if (!has_wait_object) return;
    int events;
    if (alarm_bell < 0) alarm_bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    strict_require(fi_control(&queue->fid, FI_GETWAIT, &events) == 0 &&
                       epoll_ctl(events, EPOLL_CTL_ADD, alarm_bell,
                                 &(struct epoll_event){.events = EPOLLIN}) == 0,
                   "the real provider has a wait object");
}
