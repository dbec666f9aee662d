// The agent: a thread that serves the sources while the user is outside MPI. It starts when a peer
// can first need it, sleeps unless there is work, and stands aside while a user thread waits.
#ifndef FS_CORE_AGENT_H
#define FS_CORE_AGENT_H

#include <stdbool.h>

// Starts the thread ahead of its need, unless it runs already.
int fs_agent_start(void);

// Counted: the agent serves while any need is outstanding.
int fs_agent_need(void);
void fs_agent_release(void);

// An agent on call runs `serve`, under the engine lock, when a peer of the node summons it. Being
// on call costs the program's own calls nothing.
int fs_agent_put_on_call(bool (*serve)(void));
void fs_agent_take_off_call(void);

// An agent that keeps watch polls the sources a few times a second even while nothing needs it, and
// every few milliseconds while it finds work or `is_busy` says so. That costs the program's own
// calls nothing.
int fs_agent_keep_watch(bool (*is_busy)(void));
void fs_agent_end_watch(void);

bool fs_agent_is_caller(void);

// For a source that has just come to need naps: makes sure that the agent, if any, knows.
void fs_agent_attend(void);

// A waiting user thread serves the sources itself between these two.
void fs_agent_relieve(void);
void fs_agent_resume(void);
// In place of the second, for a thread that has not waited, but kept the engine for a long send.
void fs_agent_resume_after_send(void);

// Stops the thread, if it runs.
void fs_agent_finalize(void);

#endif
