#include "pattern.h"

#include "../common/job.h"
#include "../common/parse.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, LARGEST_NUMBER = 1 << 24, LARGEST_BUFFER = 1 << 30 };

typedef enum {
    KEY_WINDOW,
    KEY_OP,
    KEY_TYPE,
    KEY_ELEMENTS,
    KEY_ORIGIN,
    KEY_TARGET,
    KEY_DATATYPES,
    KEY_CALLS,
    KEY_PLACES,
    KEY_OFFSET,
    KEY_SYNC,
    KEY_ORIGINS,
    KEY_TARGET_STATE,
    KEYS
} pattern_key;

static const choice keys[KEYS] = {
    [KEY_WINDOW] = {"window", "a window; default allocate"},
    [KEY_OP] = {"op", "an operation, or OPERATION:REDUCTION; default put"},
    [KEY_TYPE] = {"type", "an element type; default double"},
    [KEY_ELEMENTS] = {"elements", "how many each call moves; default 1"},
    [KEY_ORIGIN] = {"origin", "the layout of the origin and result buffers; default contiguous"},
    [KEY_TARGET] = {"target", "the layout in the window; default contiguous"},
    [KEY_DATATYPES] = {"datatypes", "kept (the default), or made and freed per-call"},
    [KEY_CALLS] = {"calls", "how many an epoch has, each to its own place; default 1"},
    [KEY_PLACES] = {"places", "adjacent (the default), spaced, or spaced and shuffled"},
    [KEY_OFFSET] = {"offset", "elements from a cache line to the first place; default 0"},
    [KEY_SYNC] = {"sync", "a synchronisation; default flush"},
    [KEY_ORIGINS] = {"origins", "one (the default), or all, each addressing the next rank"},
    [KEY_TARGET_STATE] = {"target-state", "waits in MPI (the default), or computes"},
};

static const synchronisation synchronisations[] = {
    {{"flush", "a flush, inside one long MPI_Win_lock_all"}, FLUSH},
    {{"flush-local", "a local flush after each call, then the flush"}, FLUSH, BY_LOCAL_FLUSH},
    {{"request", "requests and MPI_Waitall, then the flush unless they fetch"}, FLUSH, BY_REQUEST},
    {{"lock", "an exclusive lock and unlock"}, LOCK},
    {{"lock-shared", "a shared lock and unlock"}, LOCK, .has_shared_lock = true},
    {{"lock-all", "MPI_Win_lock_all and MPI_Win_unlock_all"}, LOCK_ALL},
    {{"pscw", "post, start, complete and wait"}, PSCW},
    {{"fence", "one MPI_Win_fence"}, FENCE},
};

static const choice placements[PLACEMENTS] = {
    [ADJACENT] = {"adjacent"}, [SPACED] = {"spaced"}, [SHUFFLED] = {"shuffled"}};

#define KEY_AXIS AXIS("key", keys, KEYS)
#define REDUCTION_AXIS AXIS("reduction", reductions, REDUCTIONS)
#define ELEMENT_AXIS AXIS("type", elements, ELEMENTS)
#define SHAPE_AXIS AXIS("layout", shapes, shape_count)
#define SYNC_AXIS AXIS("synchronisation", synchronisations, LENGTH(synchronisations))

void pattern_print_help(void) {
    print_choices("Keys", KEY_AXIS);
    print_choices("Windows", WINDOW_AXIS);
    print_choices("Operations", OPERATION_AXIS);
    print_choices("Reductions", REDUCTION_AXIS);
    print_choices("Element types", ELEMENT_AXIS);
    print_choices("Layouts, and the numbers of elements that follow their names", SHAPE_AXIS);
    print_choices("Synchronisations", SYNC_AXIS);
}

// ---- The text

static bool take_operation(char *text, pattern *p) {
    int operation, chosen = SUM;
    if (!take_choice(OPERATION_AXIS, strsep(&text, ":"), &operation)) return false;
    bool reduces = operation != PUT && operation != GET && operation != COMPARE_AND_SWAP;
    if (text && !reduces) return complain("%s takes no reduction", operations[operation].name);
    if (text && !take_choice(REDUCTION_AXIS, text, &chosen)) return false;
    p->operation = (rma_operation)operation;
    p->reduction = reduces ? (reduction)chosen : REPLACE;
    return true;
}

static bool take_layout(char *text, layout *l) {
    int shape, given = 0;
    if (!take_choice(SHAPE_AXIS, strsep(&text, ":"), &shape)) return false;
    l->shape = &shapes[shape];
    for (; text && given < l->shape->parameter_count; given++) {
        char *number = strsep(&text, ":");
        if (!take_integer("a layout's length", number, 1, LARGEST_NUMBER, &l->parameters[given]))
            return false;
    }
    return (!text && given == l->shape->parameter_count) ||
           complain("%s takes %d numbers; --help names them", l->shape->label.name,
                    l->shape->parameter_count);
}

static bool take_either(const char *key, const char *text, const char *no, const char *yes,
                        bool *is_yes) {
    *is_yes = is_name(text, yes);
    return *is_yes || is_name(text, no) ||
           complain("%s must be %s or %s, not \"%s\"", key, no, yes, text);
}

static bool take_value(pattern_key key, char *text, pattern *p) {
    const char *name = keys[key].name;
    int index;
    switch (key) {
    case KEY_WINDOW:
        if (!take_choice(WINDOW_AXIS, text, &index)) return false;
        p->flavor = (window_flavor)index;
        return true;
    case KEY_TYPE:
        if (!take_choice(ELEMENT_AXIS, text, &index)) return false;
        p->element = &elements[index];
        return true;
    case KEY_PLACES:
        if (!take_choice(AXIS("placement", placements, PLACEMENTS), text, &index)) return false;
        p->places = (placement)index;
        return true;
    case KEY_SYNC:
        if (!take_choice(SYNC_AXIS, text, &index)) return false;
        p->sync = &synchronisations[index];
        return true;
    case KEY_OP: return take_operation(text, p);
    case KEY_ORIGIN: return take_layout(text, &p->origin.layout);
    case KEY_TARGET: return take_layout(text, &p->target.layout);
    case KEY_ELEMENTS: return take_integer(name, text, 1, LARGEST_NUMBER, &p->elements);
    case KEY_CALLS: return take_integer(name, text, 1, LARGEST_NUMBER, &p->calls);
    case KEY_OFFSET: return take_integer(name, text, 0, LARGEST_NUMBER, &p->offset);
    case KEY_DATATYPES: return take_either(name, text, "kept", "per-call", &p->has_type_per_call);
    case KEY_ORIGINS: return take_either(name, text, "one", "all", &p->all_are_origins);
    default: return take_either(name, text, "waits", "computes", &p->target_computes);
    }
}

static bool take_pairs(char *text, pattern *p) {
    while (text) {
        char *value = strsep(&text, ","), *name = trim(strsep(&value, "="));
        int key;
        if (!value) return complain("\"%s\" is not KEY=VALUE", name);
        if (!take_choice(KEY_AXIS, name, &key) || !take_value((pattern_key)key, trim(value), p))
            return false;
    }
    return true;
}

// ---- What MPI allows

static bool suits_element(const pattern *p) {
    if (p->operation == PUT || p->operation == GET) return true;
    if (p->operation == COMPARE_AND_SWAP) return p->element->kind == INTEGER;
    return element_allows(p->element, p->reduction);
}

static bool is_possible(const pattern *p) {
    const char *operation = operations[p->operation].name;
    bool is_single = p->operation == FETCH_AND_OP || p->operation == COMPARE_AND_SWAP;
    bool has_layout = p->origin.layout.shape != shapes || p->target.layout.shape != shapes;
    bool is_active = p->sync->mode == FENCE || p->sync->mode == PSCW;
    if (!suits_element(p))
        return complain("this %s does not apply to type %s", operation, p->element->label.name);
    if (p->reduction == NO_OP && !fetches(p->operation))
        return complain("no-op needs an operation that fetches");
    if (is_single && (p->elements > 1 || has_layout))
        return complain("%s moves one element, with no layout", operation);
    if (is_single && p->sync->completion == BY_REQUEST)
        return complain("%s has no form with a request", operation);
    if (p->target_computes && (is_active || p->all_are_origins))
        return complain("a target that computes needs one origin, and neither fence nor pscw");
    if (p->flavor == SHARED && !job_is_on_one_node())
        return complain("a shared window needs all ranks on one node");
    return true;
}

// ---- The buffers

// The margins catch a write that is a little outside the slots.
static bool plan_buffer(const pattern *p, placement places, int offset, buffer_plan *b) {
    if (!layout_place(&b->layout, p->elements)) return false;
    size_t extent = p->element->extent, margin = CACHE_LINE / extent;
    size_t first = margin + (size_t)offset, pitch = b->layout.span * (places == ADJACENT ? 1 : 2);
    size_t end = first + (size_t)(p->calls - 1) * pitch + b->layout.span + margin;
    if (end > LARGEST_BUFFER / extent) return complain("a buffer would be larger than 1 GiB");

    b->bytes = (end * extent + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    b->slot_starts = allocate((size_t)p->calls, sizeof *b->slot_starts);
    for (int i = 0; i < p->calls; i++) b->slot_starts[i] = (int)(first + (size_t)i * pitch);
    if (places == SHUFFLED) shuffle(b->slot_starts, p->calls);
    return true;
}

bool pattern_parse(const char *text, pattern *p) {
    *p = (pattern){.flavor = ALLOCATE,
                   .operation = PUT,
                   .reduction = REPLACE,
                   .element = &elements[DOUBLE],
                   .elements = 1,
                   .calls = 1,
                   .origin.layout.shape = shapes,
                   .target.layout.shape = shapes,
                   .sync = synchronisations};
    size_t length = strlen(text);
    char *copy = memcpy(allocate(length + 1, 1), text, length + 1);
    bool is_valid = take_pairs(copy, p) && is_possible(p) &&
                    plan_buffer(p, ADJACENT, 0, &p->origin) &&
                    plan_buffer(p, p->places, p->offset, &p->target);
    free(copy);
    return is_valid;
}

static void free_buffer_plan(buffer_plan *b) {
    layout_free(&b->layout);
    free(b->slot_starts);
}

void pattern_free(pattern *p) {
    free_buffer_plan(&p->origin);
    free_buffer_plan(&p->target);
}
