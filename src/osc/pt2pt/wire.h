// The messages of windows. A window's requests from one origin are served in order, and those that
// are answered are answered in order, so a reply needs no number.
#ifndef FS_OSC_PT2PT_WIRE_H
#define FS_OSC_PT2PT_WIRE_H

#include "mtl/direct.h"
#include "mtl/mtl.h"
#include "osc/fragment/operation.h"

typedef enum {
    FS_WIRE_FRAGMENT,  // payload: its layout, then its data. Answered if it returns data
    FS_WIRE_LIST,      // payload: a list of blocks, for the layouts of later fragments
    FS_WIRE_LARGE_PUT, // to fragment.address; the payload is streamed there
    FS_WIRE_LARGE_GET, // `argument` bytes from fragment.address. Answered
    FS_WIRE_FLUSH,     // answered
    // These carry a message for the target's engine.
    FS_WIRE_REQUEST,
    FS_WIRE_QUESTION, // answered
    FS_WIRE_SIGNAL,   // overtakes the requests that are held up
    // A contiguous accumulate, whose operands the target reads from the address in `argument`. The
    // payload is their key. Answered.
    FS_WIRE_STAGED,
    FS_WIRE_FLUSHED_PUT, // a large put, and then a flush
    FS_WIRE_KINDS,
} fs_wire_kind;

typedef struct {
    uint64_t window;
    int32_t sender; // its rank in the window
    uint16_t kind, message_kind;
    uint64_t argument;
    fs_fragment fragment;
} fs_wire_request;

typedef struct {
    uint64_t window;
    int32_t sender;
    int32_t status; // of this request, or of an earlier one that had no answer
} fs_wire_reply;

// The most data in a fragment: with its layout it still arrives in one piece.
enum { FS_WIRE_FRAGMENT_BYTES = FS_MTL_INLINE_MAX - 2 * FS_CACHE_LINE };
_Static_assert(FS_WIRE_FRAGMENT_BYTES + FS_ENCODED_LAYOUT_MAX <= FS_MTL_INLINE_MAX,
               "a fragment fits");

#endif
