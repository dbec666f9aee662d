// The bytes that either end of a PMI-1 socket reads.
#include "fuzz.h"

#include "boot/pmi1/wire.h"

#include <sys/socket.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int ends[2], number;
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    REQUIRE(write(ends[0], data, size) == (ssize_t)size);
    close(ends[0]);
    fs_pmi_reader reader = {0};
    while (fs_pmi_receive(&reader, ends[1], 0)) {
        for (fs_pmi_message message; fs_pmi_next(&reader, &message);) {
            REQUIRE(message.count <= FS_PMI_FIELDS_MAX);
            for (size_t i = 0; i < message.count; i++)
                fs_pmi_number(&message, message.fields[i].name, &number);
        }
    }
    close(ends[1]);
    return 0;
}
