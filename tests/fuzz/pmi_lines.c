// The bytes that either end of a PMI-1 socket reads.
#include "fuzz.h"

#include "boot/nodes.h"
#include "boot/pmi1/wire.h"

#include <sys/socket.h>
#include <unistd.h>

enum { RANKS = 12 };

// Whatever mapping is accepted must give every rank a node.
static void place_ranks(const char *mapping) {
    fs_host_layout layout = fs_pmi_parse_mapping(mapping, RANKS);
    if (layout.count == 0) return;
    fs_job = (fs_job_state){.rank = 5, .size = RANKS};
    fs_nodes_map(&layout, 2);
    for (int rank = 0; rank < RANKS; rank++)
        REQUIRE(fs_job_node_of(rank) >= 0 && fs_job_node_of(rank) < fs_job.nodes);
    REQUIRE(fs_job_rank_at(fs_job.node_index) == fs_job.rank);
    fs_nodes_forget();
    free(layout.blocks);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int ends[2], number;
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    REQUIRE(write(ends[0], data, size) == (ssize_t)size);
    close(ends[0]);
    fs_pmi_reader reader = {0};
    while (fs_pmi_receive(&reader, ends[1], 0)) {
        for (fs_pmi_message message; fs_pmi_next(&reader, &message);) {
            REQUIRE(message.count <= FS_PMI_FIELDS_MAX);
            for (size_t i = 0; i < message.count; i++) {
                fs_pmi_number(&message, message.fields[i].name, &number);
                place_ranks(message.fields[i].value);
            }
        }
    }
    close(ends[1]);
    return 0;
}
