#include "calls.h"

#include "../common/job.h"

#include <stdlib.h>

static void create_types(call_list *c) {
    c->origin_type = layout_type_create(&c->pattern->origin.layout, c->element);
    c->target_type = layout_type_create(&c->pattern->target.layout, c->element);
}

static void free_types(const call_list *c) {
    layout_type_free(&c->pattern->origin.layout, c->origin_type);
    layout_type_free(&c->pattern->target.layout, c->target_type);
}

call_list calls_create(const pattern *p, const window *w, int target) {
    call_list c = {.pattern = p,
                   .buffers = origin_buffers_create(p),
                   .win = w->win,
                   .target = target,
                   .window_start = window_displacement(w, target, 0),
                   .op = reduction_op(p->reduction),
                   .element = element_type_create(p->element),
                   .requests = allocate((size_t)p->calls, sizeof(MPI_Request))};
    if (!p->has_type_per_call) create_types(&c);
    return c;
}

void calls_free(call_list *c) {
    if (!c->pattern->has_type_per_call) free_types(c);
    element_type_free(c->pattern->element, c->element);
    origin_buffers_free(&c->buffers);
    free(c->requests);
}

// `at` is the call's place in the origin's buffers, and `to` its place in the window.
static void issue(const call_list *c, size_t at, MPI_Aint to) {
    const origin_buffers *b = &c->buffers;
    typed_count o = c->origin_type, t = c->target_type;
    switch (c->pattern->operation) {
    case PUT: MPI_Put(b->sent + at, o.count, o.type, c->target, to, t.count, t.type, c->win); break;
    case GET:
        MPI_Get(b->fetched + at, o.count, o.type, c->target, to, t.count, t.type, c->win);
        break;
    case ACCUMULATE:
        MPI_Accumulate(b->sent + at, o.count, o.type, c->target, to, t.count, t.type, c->op,
                       c->win);
        break;
    case GET_ACCUMULATE:
        MPI_Get_accumulate(b->sent + at, o.count, o.type, b->fetched + at, o.count, o.type,
                           c->target, to, t.count, t.type, c->op, c->win);
        break;
    case FETCH_AND_OP:
        MPI_Fetch_and_op(b->sent + at, b->fetched + at, c->element, c->target, to, c->op, c->win);
        break;
    default:
        MPI_Compare_and_swap(b->sent + at, b->compared + at, b->fetched + at, c->element, c->target,
                             to, c->win);
    }
}

static void issue_request(const call_list *c, size_t at, MPI_Aint to, MPI_Request *request) {
    const origin_buffers *b = &c->buffers;
    typed_count o = c->origin_type, t = c->target_type;
    switch (c->pattern->operation) {
    case PUT:
        MPI_Rput(b->sent + at, o.count, o.type, c->target, to, t.count, t.type, c->win, request);
        break;
    case GET:
        MPI_Rget(b->fetched + at, o.count, o.type, c->target, to, t.count, t.type, c->win, request);
        break;
    case ACCUMULATE:
        MPI_Raccumulate(b->sent + at, o.count, o.type, c->target, to, t.count, t.type, c->op,
                        c->win, request);
        break;
    default:
        MPI_Rget_accumulate(b->sent + at, o.count, o.type, b->fetched + at, o.count, o.type,
                            c->target, to, t.count, t.type, c->op, c->win, request);
    }
}

// Each epoch swaps back what the last one swapped in, so that as many comparisons succeed.
static void reverse_swaps(origin_buffers *b) {
    *b = (origin_buffers){.sent = b->compared, .fetched = b->fetched, .compared = b->sent};
}

void calls_issue(call_list *c) {
    const pattern *p = c->pattern;
    local_completion completion = p->sync->completion;
    size_t extent = p->element->extent;
    if (p->operation == COMPARE_AND_SWAP && c->epochs_done++) reverse_swaps(&c->buffers);
    for (int call = 0; call < p->calls; call++) {
        size_t at = (size_t)p->origin.slot_starts[call] * extent;
        MPI_Aint to = c->window_start + p->target.slot_starts[call] * (MPI_Aint)extent;
        if (p->has_type_per_call) create_types(c);
        if (completion == BY_REQUEST)
            issue_request(c, at, to, &c->requests[call]);
        else
            issue(c, at, to);
        if (p->has_type_per_call) free_types(c);
        if (completion == BY_LOCAL_FLUSH) MPI_Win_flush_local(c->target, c->win);
    }
    if (completion == BY_REQUEST) MPI_Waitall(p->calls, c->requests, MPI_STATUSES_IGNORE);
}
