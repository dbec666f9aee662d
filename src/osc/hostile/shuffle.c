// The only order that the standard gives operations is between accumulates that overlap. Spans
// stand for their bytes here, so some are kept in order that need not be.
#include "osc/hostile/delayed.h"

#include "osc/state.h"

#include <stdlib.h>

// SplitMix64.
uint64_t fs_hostile_random(uint64_t *state) {
    uint64_t value = *state += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

// What some accumulates do, taken together. It is all zero for a put or a get.
typedef struct {
    fs_span span;
    bool reads, writes;
} effect;

static effect effect_of(const fs_delayed *delayed) {
    const fs_osc_operation *operation = &delayed->operation;
    if (!fs_osc_verb_is_atomic(operation->verb)) return (effect){{0}};
    return (effect){delayed->touched, fs_osc_fetches(operation->verb),
                    operation->op != FS_OP_NO_OP};
}

static bool must_precede(effect earlier, effect later, unsigned waived) {
    unsigned orderings = 0;
    if (earlier.reads && later.reads) orderings |= FS_READ_AFTER_READ;
    if (earlier.writes && later.reads) orderings |= FS_READ_AFTER_WRITE;
    if (earlier.reads && later.writes) orderings |= FS_WRITE_AFTER_READ;
    if (earlier.writes && later.writes) orderings |= FS_WRITE_AFTER_WRITE;
    return orderings & ~waived && fs_spans_overlap(earlier.span, later.span);
}

static effect joined(effect a, effect b) {
    return (effect){{FS_MIN(a.span.low, b.span.low), FS_MAX(a.span.high, b.span.high)},
                    a.reads || b.reads,
                    a.writes || b.writes};
}

// Takes one operation behind all that must precede it, and returns how many that was. A serial of 0
// marks the place of one that is taken.
static size_t take_with_earlier(fs_delayed *list, size_t last, unsigned waived, fs_delayed *taken) {
    size_t count = 0;
    effect later = effect_of(&list[last]);
    for (size_t i = last + 1; i-- > 0;) {
        if (!list[i].serial || (i < last && !must_precede(effect_of(&list[i]), later, waived)))
            continue;
        later = joined(later, effect_of(&list[i]));
        taken[count++] = list[i];
        list[i].serial = 0;
        if (!later.reads && !later.writes) break;
    }
    for (size_t i = 0; i < count / 2; i++) {
        fs_delayed newer = taken[i];
        taken[i] = taken[count - 1 - i];
        taken[count - 1 - i] = newer;
    }
    return count;
}

size_t fs_delayed_take_due(fs_delayed *list, size_t count, unsigned waived, uint64_t *random,
                           fs_delayed *taken) {
    size_t *due = fs_allocate_zeroed(count, sizeof *due), left = 0, moved = 0, kept = 0;
    for (size_t i = 0; i < count; i++)
        if (list[i].is_due) due[left++] = i;
    while (left > 0) {
        size_t *chosen = &due[fs_hostile_random(random) % left];
        if (list[*chosen].serial) moved += take_with_earlier(list, *chosen, waived, taken + moved);
        *chosen = due[--left];
    }
    free(due);
    for (size_t i = 0; i < count; i++)
        if (list[i].serial) list[kept++] = list[i];
    return moved;
}
