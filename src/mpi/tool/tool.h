// The tool interface, MPI_T. Its calls return their errors, and never run an error handler.
#ifndef FS_MPI_TOOL_TOOL_H
#define FS_MPI_TOOL_TOOL_H

#include "core/engine.h"
#include "core/error.h"

// Evaluates `work` under the engine lock.
#define FS_TOOL_CALL(work) (fs_engine_enter(), fs_tool_leave_with(work))

static inline int fs_tool_leave_with(int result) {
    fs_engine_leave();
    return result;
}

// These count initializations. The second returns whether it has ended the last one.
void fs_tool_acquire(void);
bool fs_tool_release(void);

// `result` if the interface is initialized, and else the error that says that it is not.
int fs_tool_answer(int result);
// The same for a call that needs this pointer.
static inline int fs_tool_check(const void *pointer) {
    FS_TRY(fs_tool_answer(MPI_SUCCESS));
    return pointer ? MPI_SUCCESS : MPI_T_ERR_INVALID;
}
// Answers a call that asks how many there are of something.
int fs_tool_count(int count, int *out);

// A performance variable: `length` counts, of which `read` gives one.
typedef struct {
    char name[48];
    const char *help;
    int class, length, member;
    uint64_t (*read)(int member, int element);
} fs_tool_counter;

int fs_tool_counter_at(int index, fs_tool_counter *out);

// Under the engine lock, these free the control variables' handles and the performance sessions
// that remain.
void fs_tool_end_controls(void);
void fs_tool_end_sessions(void);

#endif
