// The agent: a thread that serves the sources while the user is outside MPI. It starts when a peer
// can first need it, sleeps unless there is work, and stands aside while a user thread waits.
#ifndef FS_CORE_AGENT_H
#define FS_CORE_AGENT_H

// Counted: the agent serves while any need is outstanding.
int fs_agent_need(void);
void fs_agent_release(void);

#endif
