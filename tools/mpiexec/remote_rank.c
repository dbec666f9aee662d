// A layout is the number of ranks, and then HOST:SLOTS for each entry of the list of hosts, with
// commas between them. HOST is the index of the first entry of that name.
#include "remote_rank.h"

#include "core/settings.h"
#include "program.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

char *remote_rank_layout(const host_list *hosts, int ranks) {
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream) err(EXIT_FAILURE, NULL);
    fprintf(stream, "%d", ranks);
    for (size_t i = 0, slots = 0; i < hosts->count && slots < (size_t)ranks; i++) {
        size_t first = 0;
        while (!fs_text_matches(hosts->entries[first].name, hosts->entries[i].name)) first++;
        fprintf(stream, ",%zu:%d", first, hosts->entries[i].slots);
        slots += (size_t)hosts->entries[i].slots;
    }
    fclose(stream);
    return text;
}

static int next_number(char **rest, int least) {
    return usage_number(REMOTE_RANK, strsep(rest, ",:"), least, RANKS_MAX);
}

// Ranks fill the entries in order, and begin again with the first once all are full.
static void export_place_in(char *layout) {
    int ranks = next_number(&layout, 1), listed = 0;
    int *host_of = fs_allocate_zeroed((size_t)ranks, sizeof *host_of);
    do {
        int index = next_number(&layout, 0), slots = next_number(&layout, 1);
        while (slots-- > 0 && listed < ranks) host_of[listed++] = index;
    } while (layout);
    const char *variable = getenv("PMI_RANK") ? "PMI_RANK" : "PMI_ID";
    int rank = usage_number(variable, getenv(variable), 0, ranks - 1), local_rank = 0,
        local_size = 0;
    for (int other = 0; other < ranks; other++) {
        if (host_of[other % FS_MAX(listed, 1)] != host_of[rank % FS_MAX(listed, 1)]) continue;
        local_rank += other < rank;
        local_size++;
    }
    free(host_of);
    export_place(rank, local_rank, local_size);
}

void remote_rank_start(int count, char **words) {
    if (count < 4 || strcmp(words[1], REMOTE_RANK) != 0) return;
    export_place_in(words[2]);
    program_execute(&words[3]);
    err(program_failure_status(), "cannot run %s", words[3]);
}
