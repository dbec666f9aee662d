// The start of a file that is offered as a window checkpoint.
#include "fuzz.h"

#include "core/error.h"
#include "io/checkpoint_format.h"

enum { MAX_RANKS = 16 };

// A header that is accepted must lay its parts end to end, from itself to the end of the file.
static bool decodes(const uint8_t *header, size_t length, uint64_t file_bytes, size_t ranks) {
    fs_checkpoint_part parts[MAX_RANKS];
    if (fs_checkpoint_decode(header, length, file_bytes, ranks, parts) != MPI_SUCCESS) return false;
    uint64_t offset = fs_checkpoint_header_bytes(ranks);
    REQUIRE(offset <= length);
    for (size_t rank = 0; rank < ranks; offset += parts[rank++].bytes)
        REQUIRE(parts[rank].offset == offset && parts[rank].bytes <= file_bytes - offset);
    REQUIRE(offset == file_bytes);
    return true;
}

// No fuzzer guesses a checksum, so the input also serves as the fields of a well-formed header,
// which is then cut short and damaged.
static void decode_well_formed(fuzz_input input, size_t ranks) {
    fs_checkpoint_part parts[MAX_RANKS];
    uint16_t place;
    fuzz_take(&input, &place, sizeof place);
    fuzz_take(&input, parts, ranks * sizeof *parts);
    size_t length = fs_checkpoint_header_bytes(ranks);
    uint8_t *header = fs_allocate(length);
    fs_checkpoint_encode(parts, ranks, header);
    uint64_t file_bytes = length;
    bool overflows = false;
    for (size_t rank = 0; rank < ranks; rank++)
        overflows |= __builtin_add_overflow(file_bytes, parts[rank].bytes, &file_bytes);

    REQUIRE(decodes(header, length, file_bytes, ranks) == !overflows);
    REQUIRE(!decodes(header, place % length, file_bytes, ranks));
    header[place / 8 % length] ^= 1 << place % 8;
    REQUIRE(!decodes(header, length, file_bytes, ranks));
    free(header);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_input input = {data, size};
    uint8_t choice;
    uint64_t file_bytes;
    fuzz_take(&input, &choice, sizeof choice);
    fuzz_take(&input, &file_bytes, sizeof file_bytes);
    size_t ranks = 1 + choice % MAX_RANKS;
    decodes(input.next, input.left, file_bytes, ranks);
    decode_well_formed(input, ranks);
    return 0;
}
