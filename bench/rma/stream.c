#include "stream.h"

#include "../common/job.h"

#include <stdlib.h>

size_t layout_position(const slot_layout *l, size_t index) {
    return l->block ? index + index / l->block * l->block : index;
}

static size_t words_of(const stream *s) { return s->layout.words * (size_t)s->layout.slots; }

static word initial_at(const stream *s, size_t i) {
    return initial_word(s->target, layout_position(&s->layout, s->first + i));
}

static void describe_target(stream *s) {
    int words = (int)s->layout.words, block = (int)s->layout.block;
    s->target_type = WORD_TYPE;
    s->target_count = words;
    if (!block) return;
    MPI_Type_vector(words / block, block, 2 * block, WORD_TYPE, &s->target_type);
    MPI_Type_commit(&s->target_type);
    s->target_count = 1;
}

// As if an earlier burst had swapped each word for itself.
static void prepare_swaps(stream *s) {
    s->guess = allocate(words_of(s), sizeof(word));
    s->swap = allocate(words_of(s), sizeof(word));
    for (size_t i = 0; i < words_of(s); i++)
        s->guess[i] = s->swap[i] = s->fetched[i] = initial_at(s, i);
}

stream stream_create(const window *w, rma_operation operation, slot_layout layout, int target,
                     int number) {
    stream s = {.operation = operation, .layout = layout, .win = w->win, .target = target};
    s.first = (size_t)number * words_of(&s);
    s.start = window_displacement(w, target, layout_position(&layout, s.first));
    s.pitch = (MPI_Aint)(layout_position(&layout, layout.words) * sizeof(word));
    describe_target(&s);
    s.sent = allocate(words_of(&s), sizeof(word));
    s.fetched = fetches(operation) ? allocate(words_of(&s), sizeof(word)) : NULL;
    for (size_t i = 0; i < words_of(&s); i++) s.sent[i] = sent_word(target, s.first + i);
    if (operation == COMPARE_AND_SWAP) prepare_swaps(&s);
    return s;
}

void stream_free(stream *s) {
    if (s->layout.block) MPI_Type_free(&s->target_type);
    free(s->sent);
    free(s->fetched);
    free(s->guess);
    free(s->swap);
}

// ---- Issuing

// Tries to add to the value that the last attempt left, or else found.
static void add_by_swap(stream *s, size_t i, MPI_Aint at) {
    bool missed = s->fetched[i] != s->guess[i];
    s->missed_swaps += missed;
    s->guess[i] = missed ? s->fetched[i] : s->swap[i];
    s->swap[i] = s->guess[i] + s->sent[i];
    MPI_Compare_and_swap(&s->swap[i], &s->guess[i], &s->fetched[i], WORD_TYPE, s->target, at,
                         s->win);
}

static void issue(stream *s, size_t i, MPI_Aint at) {
    int words = (int)s->layout.words, count = s->target_count;
    MPI_Datatype type = s->target_type;
    switch (s->operation) {
    case PUT: MPI_Put(&s->sent[i], words, WORD_TYPE, s->target, at, count, type, s->win); break;
    case GET: MPI_Get(&s->fetched[i], words, WORD_TYPE, s->target, at, count, type, s->win); break;
    case ACCUMULATE:
        MPI_Accumulate(&s->sent[i], words, WORD_TYPE, s->target, at, count, type, MPI_SUM, s->win);
        break;
    case GET_ACCUMULATE:
        MPI_Get_accumulate(&s->sent[i], words, WORD_TYPE, &s->fetched[i], words, WORD_TYPE,
                           s->target, at, count, type, MPI_SUM, s->win);
        break;
    case FETCH_AND_OP:
        MPI_Fetch_and_op(&s->sent[i], &s->fetched[i], WORD_TYPE, s->target, at, MPI_SUM, s->win);
        break;
    default: add_by_swap(s, i, at);
    }
}

void stream_issue_burst(stream *s) {
    for (int slot = 0; slot < s->layout.slots; slot++)
        issue(s, (size_t)slot * s->layout.words, s->start + slot * s->pitch);
}

// ---- Verifying

long stream_missed_swaps(const stream *s) {
    return s->operation == COMPARE_AND_SWAP ? s->missed_swaps + (s->fetched[0] != s->guess[0]) : 0;
}

static word clamp(word value, long least, long most) {
    return value < (word)least ? (word)least : value > (word)most ? (word)most : value;
}

// The last burst saw all of our earlier updates, and any number of the others'.
void stream_verify_origin(const stream *s, long our_updates, long other_updates) {
    if (!fetches(s->operation)) return;
    long least = our_updates ? our_updates - 1 : 0;
    long most = other_updates ? our_updates + other_updates : least;
    for (size_t i = 0; i < words_of(s); i++) {
        word initial = initial_at(s, i);
        word seen = clamp((s->fetched[i] - initial) / s->sent[i], least, most);
        verify_word("the fetched data", s->first + i, s->fetched[i], initial + seen * s->sent[i]);
    }
}

void stream_verify_target(const window *w, rma_operation operation, const slot_layout *l,
                          long updates) {
    size_t index = 0;
    for (size_t position = 0; position < w->count; position++) {
        word expected = initial_word(rank, position);
        if (position == layout_position(l, index)) {
            word sent = sent_word(rank, index++);
            expected = operation == PUT ? sent : expected + (word)updates * sent;
        }
        verify_word("the window", position, w->words[position], expected);
    }
}
