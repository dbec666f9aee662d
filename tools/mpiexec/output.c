// An unfinished line is held for a moment, since its end usually follows. Then it is shown, as it
// may be a prompt, and the other ranks wait a little longer for its end. A stream that must wait is
// not read, so its rank blocks once the pipe is full, and nothing piles up here.
#include "output.h"

#include "options.h"
#include "pattern.h"
#include "sink.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HOLD_MS = 50,
    RESERVATION_MS = 600,
    LONGEST_HELD = 1 << 20,
};

typedef struct destination {
    sink sink;
    bool failure_is_reported;
    output_stream *unfinished; // the stream in the middle of whose line the text so far ends
    timeout reservation;       // while it is set, only `reserved_for` may write
    int reserved_for;
    TAILQ_HEAD(, output_stream) waiting;
    char *path; // of a file that the options name
    SLIST_ENTRY(destination) link;
} destination;

static SLIST_HEAD(, destination) destinations;

// Where both of our streams lead to one file they are one destination, or lines could mix there.
static destination *standard_output, *standard_error;
// For each rank, the file that each of its streams goes to, or NULL.
static destination *(*files)[RANK_STREAMS];

static void serve_waiting(destination *to);

// ---- Writing

// The rest of the line may be stuck behind a slow reader, and that time does not count.
static void on_reservation_ended(timeout *reservation) {
    destination *to = FS_CONTAINER(reservation, destination, reservation);
    if (sink_is_behind(&to->sink))
        timeout_set(reservation, RESERVATION_MS, on_reservation_ended);
    else
        serve_waiting(to);
}

static void end_line(destination *to) {
    if (to->unfinished) sink_add(&to->sink, "\n", 1);
    to->unfinished = NULL;
}

static void add_tagged(output_stream *stream, const char *text, size_t bytes) {
    destination *to = stream->destination;
    char *tag = pattern_expand(options.output.tag, stream->rank);
    if (to->unfinished != stream) end_line(to);
    bool needs_tag = !to->unfinished;
    for (size_t line; bytes; text += line, bytes -= line, needs_tag = true) {
        const char *newline = memchr(text, '\n', bytes);
        line = newline ? (size_t)(newline - text) + 1 : bytes;
        if (needs_tag) sink_add(&to->sink, tag, strlen(tag));
        sink_add(&to->sink, text, line);
    }
    free(tag);
}

// Only a line that can still come out whole is reserved for, and only once. So neither a progress
// bar nor a prompt from every rank holds the others up for long.
static void forward(output_stream *stream, const char *text, size_t bytes) {
    if (bytes == 0) return;
    destination *to = stream->destination;
    bool begins_line = !to->unfinished && !stream->mid_line;
    if (options.output.tag)
        add_tagged(stream, text, bytes);
    else
        sink_add(&to->sink, text, bytes);
    stream->mid_line = text[bytes - 1] != '\n';
    to->unfinished = stream->mid_line ? stream : NULL;
    if (!stream->mid_line) {
        timeout_cancel(&to->reservation);
    } else if (begins_line) {
        to->reserved_for = stream->rank;
        timeout_set(&to->reservation, RESERVATION_MS, on_reservation_ended);
    }
}

static void forward_held(output_stream *stream) {
    forward(stream, stream->held, stream->held_bytes);
    timeout_cancel(&stream->hold);
    free(stream->held);
    stream->held = NULL;
    stream->held_bytes = 0;
}

// A reader that has left, as head does, needs no message.
static void flush(destination *to) {
    sink_flush(&to->sink);
    int failure = to->sink.failure;
    if (!failure || failure == EPIPE || to->failure_is_reported) return;
    to->failure_is_reported = true;
    output_say("cannot write the ranks' output: %s", strerror(failure));
}

// ---- Reading

static void take_turn(output_stream *stream);

static void on_held_long_enough(timeout *hold) {
    take_turn(FS_CONTAINER(hold, output_stream, hold));
}

static void on_readable(watch *source) { take_turn(FS_CONTAINER(source, output_stream, source)); }

static void hold(output_stream *stream, const char *text, size_t bytes) {
    if (bytes == 0) return;
    if (stream->held_bytes == 0) timeout_set(&stream->hold, HOLD_MS, on_held_long_enough);
    stream->held = fs_reallocate(stream->held, stream->held_bytes + bytes, 1);
    memcpy(stream->held + stream->held_bytes, text, bytes);
    stream->held_bytes += bytes;
}

static void close_stream(output_stream *stream) {
    forward_held(stream);
    watch_close(&stream->source);
    if (stream->destination->unfinished == stream)
        timeout_cancel(&stream->destination->reservation);
}

// Returns the bytes read.
static size_t pump(output_stream *stream) {
    static char text[64 * 1024];
    ssize_t got = read(stream->source.descriptor, text, sizeof text);
    if (got == 0) close_stream(stream);
    if (got <= 0) return 0;
    if (stream->copy) {
        sink_add(&stream->copy->sink, text, (size_t)got);
        flush(stream->copy);
    }

    const char *newline = memrchr(text, '\n', (size_t)got);
    size_t whole = newline ? (size_t)(newline - text) + 1 : 0;
    if (whole) forward_held(stream);
    forward(stream, text, whole);
    hold(stream, text + whole, (size_t)got - whole);
    return (size_t)got;
}

// When the destination is gone, closing the pipe tells the rank so, as a shell pipeline would.
static void serve(output_stream *stream) {
    destination *to = stream->destination;
    pump(stream);
    if (!timeout_is_set(&stream->hold) || stream->held_bytes > LONGEST_HELD) forward_held(stream);
    flush(to);
    if (to->sink.failure) close_stream(stream);
}

// ---- Taking turns

static void start_waiting(output_stream *stream) {
    if (!stream->is_waiting) TAILQ_INSERT_TAIL(&stream->destination->waiting, stream, link);
    stream->is_waiting = true;
    watch_pause(&stream->source);
}

static void stop_waiting(output_stream *stream) {
    if (stream->is_waiting) TAILQ_REMOVE(&stream->destination->waiting, stream, link);
    stream->is_waiting = false;
    watch_resume(&stream->source);
}

static bool may_write(const output_stream *stream) {
    const destination *to = stream->destination;
    return !sink_is_behind(&to->sink) &&
           (!timeout_is_set(&to->reservation) || to->reserved_for == stream->rank);
}

static output_stream *next_in_turn(destination *to) {
    output_stream *stream;
    TAILQ_FOREACH (stream, &to->waiting, link)
        if (may_write(stream)) break;
    return stream;
}

static void serve_waiting(destination *to) {
    for (output_stream *next; !sink_is_behind(&to->sink) && (next = next_in_turn(to));) {
        stop_waiting(next);
        serve(next);
    }
}

static void take_turn(output_stream *stream) {
    if (may_write(stream) && !stream->is_waiting)
        serve(stream);
    else
        start_waiting(stream);
    serve_waiting(stream->destination);
}

static void on_caught_up(sink *out) {
    destination *to = FS_CONTAINER(out, destination, sink);
    flush(to); // the sink may have failed
    if (timeout_is_set(&to->reservation))
        timeout_set(&to->reservation, RESERVATION_MS, on_reservation_ended);
    serve_waiting(to);
}

// ---- For the job

static bool streams_share_a_file(void) {
    struct stat output, errors;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

static destination *add_destination(int descriptor) {
    destination *added = FS_NEW(destination);
    TAILQ_INIT(&added->waiting);
    sink_open(&added->sink, descriptor, on_caught_up);
    SLIST_INSERT_HEAD(&destinations, added, link);
    return added;
}

// Streams for which the pattern gives one name share one destination.
static destination *open_file(const char *pattern, int rank) {
    char *path = pattern_prepare_file(pattern, rank);
    destination *file;
    SLIST_FOREACH (file, &destinations, link)
        if (file->path && strcmp(file->path, path) == 0) break;
    if (file) {
        free(path);
        return file;
    }
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) err(EXIT_FAILURE, "cannot write the output to %s", path);
    file = add_destination(descriptor);
    file->path = path;
    return file;
}

void output_open(void) {
    standard_output = add_destination(STDOUT_FILENO);
    standard_error = streams_share_a_file() ? standard_output : add_destination(STDERR_FILENO);
    files = fs_allocate_zeroed((size_t)options.ranks, sizeof *files);
    for (int rank = 0; rank < options.ranks; rank++)
        for (rank_stream which = 0; which < RANK_STREAMS; which++)
            if (options.output.files[which])
                files[rank][which] = open_file(options.output.files[which], rank);
}

bool output_is_altered(void) {
    const output_options *asked = &options.output;
    return asked->tag || asked->merges || asked->files[RANK_OUTPUT] || asked->files[RANK_ERRORS];
}

void output_start(output_stream *stream, int source, int target, int rank) {
    rank_stream which =
        target == STDERR_FILENO && !options.output.merges ? RANK_ERRORS : RANK_OUTPUT;
    destination *file = files[rank][which];
    *stream = (output_stream){
        .destination = which == RANK_OUTPUT ? standard_output : standard_error, .rank = rank};
    if (options.output.files_are_copies)
        stream->copy = file;
    else if (file)
        stream->destination = file;
    fcntl(source, F_SETFL, O_NONBLOCK);
    watch_start(&stream->source, source, on_readable);
}

// The rank's own children may still hold the pipe and write, so this cannot read to its end.
static void take_rest(output_stream *stream) {
    int unread = 0;
    stop_waiting(stream);
    if (stream->source.descriptor >= 0) ioctl(stream->source.descriptor, FIONREAD, &unread);
    for (size_t got = 1; unread > 0 && got; unread -= (int)got) got = pump(stream);
    close_stream(stream);
}

void output_finish(output_stream *stream) {
    destination *to = stream->destination;
    if (to->unfinished) take_rest(to->unfinished);
    take_rest(stream);
    flush(to);
}

void output_say(const char *format, ...) {
    char text[1024], line[sizeof text + 64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "%.32s: %s\n", program_invocation_short_name, text);
    end_line(standard_error);
    sink_add(&standard_error->sink, line, strlen(line));
    sink_flush(&standard_error->sink);
}

bool output_is_pending(void) {
    const destination *each;
    SLIST_FOREACH (each, &destinations, link)
        if (sink_is_behind(&each->sink)) return true;
    return false;
}

int output_failure(void) {
    const destination *each;
    SLIST_FOREACH (each, &destinations, link)
        if (each->sink.failure) return each->sink.failure;
    return 0;
}
