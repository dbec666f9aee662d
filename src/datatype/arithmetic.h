// What the predefined types are as numbers. Private to this folder.
#ifndef FS_DATATYPE_ARITHMETIC_H
#define FS_DATATYPE_ARITHMETIC_H

#include "datatype/reduce.h"

#include <limits.h>

_Static_assert(sizeof(long) == 8 && sizeof(void *) == 8 && sizeof(wchar_t) == 4,
               "the table of predefined types is for 64-bit Linux");

typedef __int128 fs_int128;
typedef unsigned __int128 fs_uint128;

// IEEE 754 binary128.
#ifdef __SIZEOF_FLOAT128__
typedef __float128 fs_quad;
#else
typedef long double fs_quad;
#endif

// The order matters: each family is a range.
typedef enum {
    FS_AS_NOTHING,

    FS_AS_INT8,
    FS_AS_INT16,
    FS_AS_INT32,
    FS_AS_INT64,
    FS_AS_INT128,
    FS_AS_UINT8,
    FS_AS_UINT16,
    FS_AS_UINT32,
    FS_AS_UINT64,

    FS_AS_LOGICAL8,
    FS_AS_LOGICAL16,
    FS_AS_LOGICAL32,
    FS_AS_LOGICAL64,
    FS_AS_LOGICAL128,
    FS_AS_BYTE,
    FS_AS_OPAQUE8,
    FS_AS_OPAQUE32,

    FS_AS_HALF,
    FS_AS_FLOAT,
    FS_AS_DOUBLE,
    FS_AS_LONG_DOUBLE,
    FS_AS_QUAD,

    FS_AS_HALF_COMPLEX,
    FS_AS_FLOAT_COMPLEX,
    FS_AS_DOUBLE_COMPLEX,
    FS_AS_LONG_DOUBLE_COMPLEX,
    FS_AS_QUAD_COMPLEX,

    FS_AS_SHORT_INT,
    FS_AS_INT_INT,
    FS_AS_LONG_INT,
    FS_AS_FLOAT_INT,
    FS_AS_DOUBLE_INT,
    FS_AS_LONG_DOUBLE_INT,
    FS_AS_FLOAT_FLOAT,
    FS_AS_DOUBLE_DOUBLE,
    FS_ARITHMETICS,

    // The standard allows no arithmetic on MPI_CHAR, but real programs do it.
    FS_AS_CHAR = CHAR_MIN < 0 ? FS_AS_INT8 : FS_AS_UINT8,
} fs_arithmetic;

static inline bool fs_arithmetic_between(const fs_datatype *basic, fs_arithmetic first,
                                         fs_arithmetic last) {
    return fs_arithmetic_of[basic->index] >= first && fs_arithmetic_of[basic->index] <= last;
}

#endif
