// What this process knows of its job.
#include "boot/boot.h"

fs_job_state fs_job;

bool fs_job_key_matches(const unsigned char key[FS_JOB_KEY_BYTES]) {
    int difference = 0;
    for (size_t i = 0; i < FS_JOB_KEY_BYTES; i++) difference |= key[i] ^ fs_job.key[i];
    return difference == 0;
}
