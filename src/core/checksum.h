// xxHash, compiled in so that the library needs nothing more at run time.
#ifndef FS_CORE_CHECKSUM_H
#define FS_CORE_CHECKSUM_H

// The static analyser is shown only the declarations: the code is not ours to change.
#ifdef __clang_analyzer__
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#endif
