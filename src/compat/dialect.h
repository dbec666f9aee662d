// A dialect is a way to spell MPI with integers for handles: MPICH's binary interface, or the
// standard ABI as Fortran sees it. The rest of this folder is compiled once, and each of its shared
// libraries links one dialect. "Inward" is from the dialect to the library, and "outward" is back.
#ifndef FS_COMPAT_DIALECT_H
#define FS_COMPAT_DIALECT_H

#include "core/base.h"

// Each family is a set of named values. One that the dialect does not list, such as a handle that
// the user made or an ordinary rank, is the same on both sides.
typedef enum {
    FS_FAMILY_COMM,
    FS_FAMILY_DATATYPE,
    FS_FAMILY_ERRHANDLER,
    FS_FAMILY_FILE,
    FS_FAMILY_GROUP,
    FS_FAMILY_INFO,
    FS_FAMILY_MESSAGE,
    FS_FAMILY_OP,
    FS_FAMILY_REQUEST,
    FS_FAMILY_SESSION,
    FS_FAMILY_WIN,

    FS_FAMILY_ASSERTION, // a set of bits
    FS_FAMILY_BINDING,
    FS_FAMILY_CB_SAFETY,
    FS_FAMILY_COMBINER,
    FS_FAMILY_COMPARISON,
    FS_FAMILY_DARG,
    FS_FAMILY_DISPLACEMENT,
    FS_FAMILY_DISTRIBUTION,
    FS_FAMILY_ERROR,
    FS_FAMILY_FILE_MODE, // a set of bits
    FS_FAMILY_FLAVOR,
    FS_FAMILY_KEYVAL,
    FS_FAMILY_LOCK_TYPE,
    FS_FAMILY_MODEL,
    FS_FAMILY_ORDER,
    FS_FAMILY_PVAR_CLASS,
    FS_FAMILY_RANK,
    FS_FAMILY_SCOPE,
    FS_FAMILY_SOURCE_ORDER,
    FS_FAMILY_SPLIT_TYPE,
    FS_FAMILY_TAG,
    FS_FAMILY_THREAD_LEVEL,
    FS_FAMILY_TOPOLOGY,
    FS_FAMILY_TYPECLASS,
    FS_FAMILY_VERBOSITY,
    FS_FAMILY_WHENCE,
    FS_FAMILIES,
} fs_family;

// A perfect hash, so that a look-up is four instructions and no branch. The multiplier is any that
// keeps each family's values apart; if a new constant collides, its dialect fails to compile.
enum { FS_DICTIONARY_SLOTS = 256 };
#define FS_DICTIONARY_SLOT(value) ((uint32_t)(value)*0xc6fd0b15U >> 24)

typedef struct {
    int from, to;
} fs_dictionary_entry;

typedef fs_dictionary_entry fs_dictionary[FS_FAMILIES][FS_DICTIONARY_SLOTS];

// The variables that stand for the constants of these names in the module mpi_f08.
typedef struct {
    const void *bottom, *in_place, *unweighted, *weights_empty, *status_ignore, *statuses_ignore;
    void *buffer_automatic;
} fs_f08_sentinels;

extern FS_INTERNAL const struct fs_dialect {
    fs_dictionary inward, outward;
    int last_error_code;
    bool is_standard;           // otherwise a status is MPICH's, and the ABI has no version
    const char *library_folder; // relative to this layer's own file; NULL lets the loader search
    void *in_place, *buffer_automatic, *status_ignore; // in C
    fs_f08_sentinels f08;
} fs_dialect;

#endif
