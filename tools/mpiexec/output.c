#include "output.h"

#include "options.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

// A longer line is forwarded in pieces.
enum { LONGEST_LINE = 1 << 20 };

static bool write_all(int descriptor, const char *text, size_t bytes) {
    while (bytes) {
        ssize_t written = write(descriptor, text, bytes);
        if (written >= 0) {
            text += written;
            bytes -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static bool write_tagged(output_stream *stream, const char *text, size_t bytes) {
    char tag[16];
    size_t tag_bytes = (size_t)snprintf(tag, sizeof tag, "[%d] ", stream->rank);
    for (size_t line; bytes; text += line, bytes -= line) {
        const char *newline = memchr(text, '\n', bytes);
        line = newline ? (size_t)(newline - text) + 1 : bytes;
        if (!stream->mid_line && !write_all(stream->destination, tag, tag_bytes)) return false;
        if (!write_all(stream->destination, text, line)) return false;
        stream->mid_line = !newline;
    }
    return true;
}

// When the destination is gone, closing the pipe tells the rank so, as a shell pipeline would.
static void forward(output_stream *stream, const char *text, size_t bytes) {
    if (!(options.tag_output ? write_tagged(stream, text, bytes)
                             : write_all(stream->destination, text, bytes)))
        watch_close(&stream->source);
}

static void forward_held(output_stream *stream) {
    forward(stream, stream->held, stream->held_bytes);
    free(stream->held);
    stream->held = NULL;
    stream->held_bytes = 0;
}

// Returns the bytes read.
static size_t pump(output_stream *stream) {
    static char text[64 * 1024];
    ssize_t got = read(stream->source.descriptor, text, sizeof text);
    if (got == 0) {
        forward_held(stream);
        watch_close(&stream->source);
    }
    if (got <= 0) return 0;

    const char *newline = memrchr(text, '\n', (size_t)got);
    size_t whole = newline ? (size_t)(newline - text) + 1 : 0, rest = (size_t)got - whole;
    if (whole || stream->held_bytes >= LONGEST_LINE) forward_held(stream);
    forward(stream, text, whole);
    if (rest) {
        stream->held = fs_reallocate(stream->held, stream->held_bytes + rest, 1);
        memcpy(stream->held + stream->held_bytes, text + whole, rest);
        stream->held_bytes += rest;
    }
    return (size_t)got;
}

static void on_readable(watch *source) { pump(FS_CONTAINER(source, output_stream, source)); }

void output_start(output_stream *stream, int source, int destination, int rank) {
    *stream = (output_stream){.destination = destination, .rank = rank};
    fcntl(source, F_SETFL, O_NONBLOCK);
    watch_start(&stream->source, source, on_readable);
}

// The rank's own children may still hold the pipe and write, so this cannot read to its end.
void output_finish(output_stream *stream) {
    int waiting = 0;
    if (stream->source.descriptor >= 0) ioctl(stream->source.descriptor, FIONREAD, &waiting);
    for (size_t got = 1; waiting > 0 && got; waiting -= (int)got) got = pump(stream);
    forward_held(stream);
    watch_close(&stream->source);
}
