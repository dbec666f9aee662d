#include "io/checkpoint_format.h"

#include "core/error.h"
#include "io/checksum.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

// The header is an array of little-endian 64-bit words. Its own checksum follows the last entry.
enum { MAGIC, VERSION, RANKS, ENTRIES };
enum { BYTES, CHECKSUM, ENTRY_WORDS };
enum { WORD = sizeof(uint64_t), THIS_VERSION = 1 };

static const char magic[WORD] = {'F', 'S', 'W', 'I', 'N', 'D', 'O', 'W'};

static size_t entry(size_t rank) { return ENTRIES + rank * ENTRY_WORDS; }

static void put(void *header, size_t index, uint64_t value) {
    memcpy((char *)header + index * WORD, &(uint64_t){htole64(value)}, WORD);
}

static uint64_t get(const void *header, size_t index) {
    uint64_t value;
    memcpy(&value, (const char *)header + index * WORD, WORD);
    return le64toh(value);
}

size_t fs_checkpoint_header_bytes(size_t ranks) { return (entry(ranks) + 1) * WORD; }

void fs_checkpoint_encode(fs_checkpoint_part *parts, size_t ranks, void *header) {
    memcpy(header, magic, WORD);
    put(header, VERSION, THIS_VERSION);
    put(header, RANKS, ranks);
    uint64_t offset = fs_checkpoint_header_bytes(ranks);
    for (size_t rank = 0; rank < ranks; offset += parts[rank++].bytes) {
        parts[rank].offset = offset;
        put(header, entry(rank) + BYTES, parts[rank].bytes);
        put(header, entry(rank) + CHECKSUM, parts[rank].checksum);
    }
    put(header, entry(ranks), XXH3_64bits(header, entry(ranks) * WORD));
}

static int check_header(const void *header, size_t length, size_t ranks) {
    if (length < WORD || memcmp(header, magic, WORD) != 0)
        return fs_error(MPI_ERR_IO, "it is not a window checkpoint");
    if (length < ENTRIES * (size_t)WORD) return fs_error(MPI_ERR_IO, "its header is cut short");
    if (get(header, VERSION) != THIS_VERSION)
        return fs_error(MPI_ERR_IO, "its format version is %" PRIu64 ", and this library reads %d",
                        get(header, VERSION), THIS_VERSION);
    if (get(header, RANKS) != ranks)
        return fs_error(MPI_ERR_SIZE, "it holds %" PRIu64 " ranks, and the window has %zu",
                        get(header, RANKS), ranks);
    if (length < fs_checkpoint_header_bytes(ranks))
        return fs_error(MPI_ERR_IO, "its header is cut short");
    if (get(header, entry(ranks)) != XXH3_64bits(header, entry(ranks) * WORD))
        return fs_error(MPI_ERR_IO, "its header is damaged");
    return MPI_SUCCESS;
}

int fs_checkpoint_decode(const void *header, size_t length, uint64_t file_bytes, size_t ranks,
                         fs_checkpoint_part *parts) {
    FS_TRY(check_header(header, length, ranks));
    uint64_t offset = fs_checkpoint_header_bytes(ranks);
    for (size_t rank = 0; rank < ranks; rank++) {
        parts[rank] = (fs_checkpoint_part){offset, get(header, entry(rank) + BYTES),
                                           get(header, entry(rank) + CHECKSUM)};
        if (__builtin_add_overflow(offset, parts[rank].bytes, &offset))
            return fs_error(MPI_ERR_IO, "its header is damaged");
    }
    if (offset == file_bytes) return MPI_SUCCESS;
    return fs_error(MPI_ERR_IO, "it has %" PRIu64 " bytes, and should have %" PRIu64, file_bytes,
                    offset);
}
