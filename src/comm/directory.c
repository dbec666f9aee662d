// The communicators that exist, and what messages call them.
#include "comm/comm.h"

#include "core/source_line.h"

static LIST_HEAD(, fs_comm) all = LIST_HEAD_INITIALIZER(all);

void fs_comm_register(fs_comm *comm) { LIST_INSERT_HEAD(&all, comm, in_all); }

void fs_comm_unregister(fs_comm *comm) { LIST_REMOVE(comm, in_all); }

// A duplicate gets its context after it is registered, so this is a search and not a table.
const fs_comm *fs_comm_with_context(uint64_t context) {
    const fs_comm *comm;
    LIST_FOREACH (comm, &all, in_all)
        if (comm->context == context) break;
    return comm;
}

void fs_comm_add_label(fs_text *text, const fs_comm *comm) {
    if (*comm->user_name) {
        fs_text_add(text, " ", comm->is_predefined ? "%s" : "communicator \"%s\"", comm->user_name);
        return;
    }
    fs_text_add(text, " ", "an unnamed communicator of size %d", comm->size);
    if (comm->made_at.object)
        fs_text_add(text, " ", "made at %s", fs_source_line_of(comm->made_at).place);
}
