#include "io/checkpoint_format.h"

#include "core/checksum.h"
#include "core/error.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

// The header is an array of little-endian 64-bit words. Its own checksum follows the last entry.
enum { MAGIC, VERSION, RANKS, ENTRIES };
enum { BYTES, CHECKSUM, ENTRY_WORDS };
enum { WORD = sizeof(uint64_t), THIS_VERSION = 1 };
enum { MOST_RANKS = 1 << 23 }; // no job has more

_Static_assert(FS_CHECKPOINT_LEAD_BYTES == ENTRIES * WORD, "the lead ends with the ranks");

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

size_t fs_checkpoint_claimed_header_bytes(const void *lead) {
    uint64_t ranks = get(lead, RANKS);
    return fs_checkpoint_header_bytes(ranks <= MOST_RANKS ? ranks : 0);
}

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

// Nothing shows whether a file that starts differently was ever a checkpoint of this version.
static int check_header(const void *header, size_t length) {
    if (length < WORD || memcmp(header, magic, WORD) != 0)
        return fs_error(MPI_ERR_IO, "it is not a window checkpoint, or its header is damaged");
    if (length < FS_CHECKPOINT_LEAD_BYTES) return fs_error(MPI_ERR_IO, "its header is cut short");
    if (get(header, VERSION) != THIS_VERSION)
        return fs_error(MPI_ERR_IO,
                        "its header is damaged, or its format version is %" PRIu64
                        ", and this library reads %d",
                        get(header, VERSION), THIS_VERSION);
    uint64_t ranks = get(header, RANKS);
    if (ranks <= MOST_RANKS && length < fs_checkpoint_header_bytes(ranks))
        return fs_error(MPI_ERR_IO, "its header is damaged or cut short");
    if (ranks > MOST_RANKS || get(header, entry(ranks)) != XXH3_64bits(header, entry(ranks) * WORD))
        return fs_error(MPI_ERR_IO, "its header is damaged");
    return MPI_SUCCESS;
}

static int check_file_size(const void *header, uint64_t file_bytes) {
    size_t ranks = get(header, RANKS);
    uint64_t due = fs_checkpoint_header_bytes(ranks);
    for (size_t rank = 0; rank < ranks; rank++)
        if (__builtin_add_overflow(due, get(header, entry(rank) + BYTES), &due))
            return fs_error(MPI_ERR_IO, "its header is damaged");
    if (due == file_bytes) return MPI_SUCCESS;
    return fs_error(MPI_ERR_IO, "it has %" PRIu64 " bytes, and should have %" PRIu64, file_bytes,
                    due);
}

int fs_checkpoint_decode(const void *header, size_t length, uint64_t file_bytes, size_t ranks,
                         fs_checkpoint_part *parts) {
    FS_TRY(check_header(header, length));
    FS_TRY(check_file_size(header, file_bytes));
    if (get(header, RANKS) != ranks)
        return fs_error(MPI_ERR_SIZE, "it holds %" PRIu64 " ranks, and the window has %zu",
                        get(header, RANKS), ranks);
    uint64_t offset = fs_checkpoint_header_bytes(ranks);
    for (size_t rank = 0; rank < ranks; offset += parts[rank++].bytes)
        parts[rank] = (fs_checkpoint_part){offset, get(header, entry(rank) + BYTES),
                                           get(header, entry(rank) + CHECKSUM)};
    return MPI_SUCCESS;
}
