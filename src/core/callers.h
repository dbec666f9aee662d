// Which of the program's code has called the library.
#ifndef FS_CORE_CALLERS_H
#define FS_CORE_CALLERS_H

#include "core/base.h"

// An instruction, in terms that mean the same in every process.
typedef struct {
    const char *object; // the path of its executable or shared library; never freed
    uintptr_t offset;   // its address in that file's own tables
} fs_code;

// Where a walk found its return addresses on the stack, and what they were. From the same depth, a
// walk that would meet them all again would find the same callers.
typedef struct {
    const void *start; // the frame of the function that asked, or NULL if it cannot be told
    unsigned long long unloads;
    size_t count;
    struct {
        const uintptr_t *slot;
        uintptr_t address;
    } returns[24];
} fs_stack_print;

// The calls that led to this one, innermost first, from the first that was made outside Farside's
// libraries. Returns how many it found. It takes a few microseconds. Any thread may call. `print`
// is NULL, or comes with its `start`.
size_t fs_find_callers(fs_code *callers, size_t limit, fs_stack_print *print);
// For the function whose frame is at `start`. It takes nanoseconds.
bool fs_stack_matches(const fs_stack_print *print, const void *start);

// The first caller, or code with the object "?" if there is none. If the library's entry point
// gives its `return_address`, and was called by the program itself, this takes no walk of the
// stack. Otherwise that is 0.
fs_code fs_find_caller(uintptr_t return_address);

// The call that returns to `return_address`. Code that lies in no file has the object "?".
fs_code fs_code_of_call(uintptr_t return_address);

#endif
