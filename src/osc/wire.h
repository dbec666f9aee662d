// The messages of windows. A window's requests from one origin are served in order, and those that
// are answered are answered in order, so a reply needs no number.
#ifndef FS_OSC_WIRE_H
#define FS_OSC_WIRE_H

#include "mtl/mtl.h"
#include "osc/operation.h"

typedef enum {
    FS_WIRE_STEP,      // payload: its layout, then its data. Answered if it returns data
    FS_WIRE_LIST,      // payload: a list of blocks, for the layouts of later steps
    FS_WIRE_LARGE_PUT, // to step.address; the payload is streamed there
    FS_WIRE_LARGE_GET, // `argument` bytes from step.address. Answered
    FS_WIRE_FLUSH,     // answered
    FS_WIRE_LOCK,      // `argument` says whether exclusive. Holds up all behind it until granted
    FS_WIRE_UNLOCK,    // `argument` says the same
    FS_WIRE_DESCRIBE,  // answered with the card, and the key of exposure `argument`
    FS_WIRE_LOCATE,    // answered with the attached region at address `argument`
    FS_WIRE_NOTIFY,    // raises counter `argument`
    FS_WIRE_COMPLETE,  // MPI_Win_complete
    // Notices, which overtake requests that are held up.
    FS_WIRE_POST,    // MPI_Win_post
    FS_WIRE_REVOKE,  // the region at address `argument` is being detached
    FS_WIRE_REVOKED, // the answer to that
} fs_wire_kind;

typedef struct {
    uint64_t window;
    int32_t sender; // its rank in the window
    uint32_t kind;
    uint64_t argument;
    fs_osc_step step;
} fs_wire_request;

typedef struct {
    uint64_t window;
    int32_t sender;
    int32_t status; // of this request, or of an earlier one that had no answer
} fs_wire_reply;

// The most data in a step: with its layout it still arrives in one piece.
enum { FS_WIRE_STEP_BYTES = FS_MTL_INLINE_MAX - 2 * FS_CACHE_LINE };
_Static_assert(FS_WIRE_STEP_BYTES + FS_ENCODED_LAYOUT_MAX <= FS_MTL_INLINE_MAX, "a step fits");

#endif
