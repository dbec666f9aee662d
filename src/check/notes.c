// Each pair of ranks has a stream of bytes, which is cut into messages wherever it must be.
#include "check/notes.h"

#include "boot/boot.h"
#include "core/error.h"
#include "core/map.h"
#include "core/wait.h"
#include "mtl/mtl.h"

#include <stdlib.h>

enum { ALIGNMENT = 8, PATIENCE_NS = 20000 };

typedef struct {
    uint64_t kind : 8, length : 56;
} note_head;

typedef struct stream {
    int rank;
    fs_note unsent, unread;
    // Values of `notes_needing_receipts`: as of the last such note to this rank, when a receipt was
    // last asked for, and when the last that has come was.
    uint64_t needed, asked, confirmed;
    LIST_ENTRY(stream) link; // while needed > confirmed
} stream;

static fs_note_handler *handlers[FS_NOTE_KINDS];
static fs_map streams, questions;
static LIST_HEAD(, stream) unconfirmed;
static uint64_t notes_needing_receipts, questions_opened;

static stream *stream_with(int rank) {
    stream *found = fs_map_find(&streams, (uint64_t)rank);
    if (found) return found;
    found = FS_NEW(stream);
    found->rank = rank;
    fs_map_set(&streams, (uint64_t)rank, found);
    return found;
}

// ---- Writing

void fs_note_put(fs_note *note, const void *bytes, size_t length) {
    size_t padded = fs_align_up(length, ALIGNMENT);
    if (length == 0) return;
    if (note->length + padded > note->capacity) {
        note->capacity = 2 * (note->length + padded) + 128;
        note->bytes = fs_reallocate(note->bytes, note->capacity, 1);
    }
    memset(note->bytes + note->length + padded - ALIGNMENT, 0, ALIGNMENT);
    memcpy(note->bytes + note->length, bytes, length);
    note->length += padded;
}

void fs_note_put_text(fs_note *note, const char *text) {
    fs_note_put(note, text, strlen(text) + 1);
}

void fs_note_put_clock(fs_note *note, const fs_clock *clock) {
    FS_NOTE_PUT(note, clock->count);
    fs_note_put(note, clock->stamps, clock->count * sizeof(fs_stamp));
}

static void discard(fs_note *note) {
    free(note->bytes);
    *note = (fs_note){0};
}

static void push(stream *to) {
    for (size_t sent = 0; sent < to->unsent.length; sent += FS_MTL_INLINE_MAX) {
        fs_buffer piece = fs_buffer_of_bytes(to->unsent.bytes + sent,
                                             FS_MIN(to->unsent.length - sent, FS_MTL_INLINE_MAX));
        fs_mtl_send(to->rank, FS_CHANNEL_CHECKER, "", 0, &piece, NULL);
    }
    to->unsent.length = 0;
}

void fs_notes_wake(int rank) {
    if (rank != fs_job.rank) fs_mtl_send(rank, FS_CHANNEL_WAKE, "", 0, NULL, NULL);
}

static void append(stream *to, fs_note_kind kind, const fs_note *note) {
    note_head head = {kind & 0xff, note->length & 0xffffffffffffff};
    FS_NOTE_PUT(&to->unsent, head);
    fs_note_put(&to->unsent, note->bytes, note->length);
}

void fs_note_queue(int rank, fs_note_kind kind, fs_note *note) {
    if (rank == fs_job.rank) {
        handlers[kind](&(fs_note_reader){rank, note->bytes, note->bytes + note->length});
    } else {
        stream *to = stream_with(rank);
        append(to, kind, note);
        if (to->unsent.length >= FS_MTL_INLINE_MAX) {
            push(to);
            fs_notes_wake(rank);
        }
    }
    discard(note);
}

void fs_note_send(int rank, fs_note_kind kind, fs_note *note) {
    fs_note_queue(rank, kind, note);
    if (rank != fs_job.rank) push(stream_with(rank));
}

bool fs_notes_have_passed(int rank) { return fs_map_find(&streams, (uint64_t)rank); }

// ---- Reading

const void *fs_note_take(fs_note_reader *reader, size_t length) {
    const char *taken = reader->next;
    if (length > (size_t)(reader->end - taken))
        fs_fatal("rank %d sent the checker a note that is cut short", reader->source);
    reader->next += fs_align_up(length, ALIGNMENT);
    return taken;
}

const char *fs_note_take_text(fs_note_reader *reader) {
    return fs_note_take(reader, strnlen(reader->next, (size_t)(reader->end - reader->next)) + 1);
}

fs_clock fs_note_take_clock(fs_note_reader *reader) {
    uint32_t count = FS_NOTE_TAKE(reader, uint32_t);
    return (fs_clock){(fs_stamp *)fs_note_take(reader, count * sizeof(fs_stamp)), count};
}

void fs_notes_listen(fs_note_kind kind, fs_note_handler *handler) { handlers[kind] = handler; }

static void receive(const fs_mtl_message *message) {
    fs_note *unread = &stream_with(message->source)->unread;
    fs_note_put(unread, message->payload, message->payload_bytes);
    fs_note_reader rest = {message->source, unread->bytes, unread->bytes + unread->length};
    while (rest.next < rest.end) {
        note_head head = *(const note_head *)rest.next;
        if (head.kind >= FS_NOTE_KINDS)
            fs_fatal("rank %d sent the checker a malformed note", message->source);
        if ((size_t)(rest.end - rest.next) < sizeof head + head.length) break;
        const char *body = rest.next + sizeof head;
        rest.next = body + head.length;
        handlers[head.kind](&(fs_note_reader){message->source, body, rest.next});
    }
    unread->length = (size_t)(rest.end - rest.next);
    if (rest.next != unread->bytes) memmove(unread->bytes, rest.next, unread->length);
}

// ---- Questions

void fs_question_open(fs_question *question, int rank) {
    *question = (fs_question){rank, ++questions_opened};
    fs_map_set(&questions, question->number, question);
}

void fs_question_await(fs_question *question) {
    if (question->is_answered) return;
    uint64_t impatient_ns = fs_now_ns() + PATIENCE_NS;
    FS_POLL_UNTIL(question->is_answered || fs_now_ns() >= impatient_ns);
    if (!question->is_answered) fs_notes_wake(question->rank);
    FS_WAIT_UNTIL(question->is_answered);
}

void fs_question_withdraw(fs_question *question) {
    if (fs_map_find(&questions, question->number)) fs_map_remove(&questions, question->number);
}

void fs_question_answer(int asker, uint64_t number, const fs_clock *answer) {
    fs_note note = {0};
    FS_NOTE_PUT(&note, number);
    fs_note_put_clock(&note, answer);
    fs_note_send(asker, FS_NOTE_ANSWER, &note);
}

static void take_answer(fs_note_reader *reader) {
    fs_question *question = fs_map_find(&questions, FS_NOTE_TAKE(reader, uint64_t));
    if (!question) return;
    fs_clock answer = fs_note_take_clock(reader);
    fs_clock_assign(&question->answer, &answer);
    question->is_answered = true;
    fs_question_withdraw(question);
}

// ---- Receipts

void fs_notes_need_receipt(int rank) {
    if (rank == fs_job.rank) return;
    stream *to = stream_with(rank);
    if (to->needed <= to->confirmed) LIST_INSERT_HEAD(&unconfirmed, to, link);
    to->needed = ++notes_needing_receipts;
}

static void send_number(int rank, fs_note_kind kind, uint64_t number) {
    fs_note note = {0};
    FS_NOTE_PUT(&note, number);
    fs_note_send(rank, kind, &note);
}

static void give_receipt(fs_note_reader *reader) {
    send_number(reader->source, FS_NOTE_RECEIPT, FS_NOTE_TAKE(reader, uint64_t));
}

static void take_receipt(fs_note_reader *reader) {
    stream *from = stream_with(reader->source);
    from->confirmed = FS_NOTE_TAKE(reader, uint64_t);
    if (from->needed <= from->confirmed) LIST_REMOVE(from, link);
}

// Other threads may write notes meanwhile, which the caller need not wait for.
static bool is_confirmed_through(uint64_t last, int except) {
    const stream *to;
    LIST_FOREACH (to, &unconfirmed, link)
        if (to->rank != except && to->confirmed < FS_MIN(to->asked, last)) return false;
    return true;
}

static bool is_backed_up_to_any(void) {
    const stream *to;
    LIST_FOREACH (to, &unconfirmed, link)
        if (fs_mtl_is_backed_up(to->rank)) return true;
    return false;
}

// A place in the queue is as good as a receipt.
static bool have_all_left(void) {
    stream *to;
    LIST_FOREACH (to, &unconfirmed, link) push(to);
    if (is_backed_up_to_any()) return false;
    LIST_FOREACH (to, &unconfirmed, link) to->confirmed = to->needed;
    LIST_INIT(&unconfirmed);
    return true;
}

void fs_notes_catch_up(void) {
    uint64_t mark = fs_mtl_mark_queue();
    FS_WAIT_UNTIL(fs_mtl_has_handled(mark));
}

void fs_notes_confirm(int except) {
    if (fs_mtl_has_one_queue()) {
        FS_POLL_UNTIL(have_all_left());
        return;
    }
    uint64_t last = notes_needing_receipts;
    stream *to;
    LIST_FOREACH (to, &unconfirmed, link) {
        if (to->rank == except || to->asked >= to->needed) continue;
        to->asked = last;
        send_number(to->rank, FS_NOTE_RECEIPT_WANTED, last);
    }
    if (is_confirmed_through(last, except)) return;
    uint64_t impatient_ns = fs_now_ns() + PATIENCE_NS;
    FS_POLL_UNTIL(is_confirmed_through(last, except) || fs_now_ns() >= impatient_ns);
    LIST_FOREACH (to, &unconfirmed, link)
        if (to->confirmed < to->asked) fs_notes_wake(to->rank);
    FS_WAIT_UNTIL(is_confirmed_through(last, except));
}

void fs_notes_throttle(int rank) { FS_POLL_UNTIL(!fs_mtl_is_backed_up(rank)); }

// ---- Opening and closing

void fs_notes_open(void) {
    fs_mtl_listen(FS_CHANNEL_CHECKER, receive);
    fs_notes_listen(FS_NOTE_ANSWER, take_answer);
    fs_notes_listen(FS_NOTE_RECEIPT_WANTED, give_receipt);
    fs_notes_listen(FS_NOTE_RECEIPT, take_receipt);
}

static void refuse(const fs_mtl_message *message) {
    fs_lose_peer(message->source,
                 "it runs under the checker, and this rank does not; run the whole job with "
                 "mpiexec --check, or with FARSIDE_CHECK set alike on every rank");
}

void fs_notes_refuse(void) { fs_mtl_listen(FS_CHANNEL_CHECKER, refuse); }

// No question has this number.
void fs_notes_greet_next_rank(void) {
    fs_question_answer((fs_job.rank + 1) % fs_job.size, 0, &(fs_clock){0});
}

static void destroy_stream(void *value) {
    stream *ended = value;
    discard(&ended->unsent);
    discard(&ended->unread);
    free(ended);
}

void fs_notes_close(void) {
    fs_mtl_listen(FS_CHANNEL_CHECKER, NULL);
    fs_map_clear(&streams, destroy_stream);
    fs_map_clear(&questions, NULL);
    LIST_INIT(&unconfirmed);
}
