// Numbers and users' text, as the report writes them.
#include "report/summary.h"

#include <inttypes.h>

fs_figure fs_figure_count(uint64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    fs_figure figure = {0};
    char *next = figure.chars;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) *next++ = ',';
        *next++ = digits[i];
    }
    return figure;
}

// In the largest unit that it reaches, with a tenth where that matters. `units` ends with NULL.
static fs_figure scaled(uint64_t value, uint64_t step, const char *const *units) {
    uint64_t unit = 1;
    for (; units[1] && value / unit >= step; units++) unit *= step;
    uint64_t whole = value / unit, tenths = value % unit * 10 / unit;
    fs_figure figure;
    if (whole < 100 && tenths > 0)
        snprintf(figure.chars, sizeof figure.chars, "%d.%d %s", (int)whole, (int)tenths, *units);
    else
        snprintf(figure.chars, sizeof figure.chars, "%" PRIu64 " %s", whole, *units);
    return figure;
}

fs_figure fs_figure_bytes(uint64_t bytes) {
    return scaled(bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL});
}

fs_figure fs_figure_time(uint64_t ns) {
    return scaled(ns, 1000, (const char *[]){"ns", "µs", "ms", "s", NULL});
}

const char *fs_flavor_call(int flavor) {
    switch (flavor) {
    case MPI_WIN_FLAVOR_ALLOCATE: return "MPI_Win_allocate";
    case MPI_WIN_FLAVOR_SHARED: return "MPI_Win_allocate_shared";
    case MPI_WIN_FLAVOR_DYNAMIC: return "MPI_Win_create_dynamic";
    default: return "MPI_Win_create";
    }
}

// The length of the UTF-8 character at `text`, or 0 if there is none.
static size_t character_length(const unsigned char *text) {
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (*text < 0x80) return 1;
    if (*text < 0xc0 || *text >= 0xf8) return 0;
    size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
    uint32_t code = *text & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

void fs_write_escaped(FILE *file, const char *text, const char *special, const char *before,
                      const char *after) {
    enum { REPLACEMENT_CHARACTER = 0xfffd };
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        size_t length = character_length(next);
        if (length == 0 || *next < ' ' || strchr(special, *next))
            fprintf(file, "%s%04x%s", before, length ? *next : REPLACEMENT_CHARACTER, after);
        else
            fwrite(next, 1, length, file);
        next += FS_MAX(length, 1);
    }
}
