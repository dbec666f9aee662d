// What a process can ask about its surroundings: versions, clocks, its host and its command line.
#include "boot/boot.h"
#include "mpi/env/runtime.h"
#include "mpi/info/info.h"
#include "mpi/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

typedef char info_value[MPI_MAX_INFO_VAL];

static void describe_command(fs_info *info, int argc, char *const argv[]) {
    info_value arguments = "";
    for (size_t i = 1, used = 0; i < (size_t)argc && used < sizeof arguments; i++)
        used += (size_t)snprintf(arguments + used, sizeof arguments - used, "%s%s",
                                 i > 1 ? " " : "", argv[i]);
    fs_info_set(info, "command", argv[0]);
    if (argc > 1) fs_info_set(info, "argv", arguments);
}

static void describe_own_command(fs_info *info) {
    info_value text = "";
    int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    char *words[sizeof text];
    int count = 0;
    for (char *word = text; word < text + length; word += strlen(word) + 1) words[count++] = word;
    if (count) describe_command(info, count, words);
}

fs_info *fs_info_of_environment(int argc, char *const argv[]) {
    fs_info *info = fs_info_create();
    if (argv)
        describe_command(info, argc, argv);
    else
        describe_own_command(info);

    info_value text;
    int size = fs_job_expected_size();
    if (size) {
        snprintf(text, sizeof text, "%d", size);
        fs_info_set(info, "maxprocs", text);
    }
    struct utsname system;
    uname(&system);
    fs_info_set(info, "host", system.nodename);
    fs_info_set(info, "arch", system.machine);
    if (getcwd(text, sizeof text)) fs_info_set(info, "wdir", text);
    return info;
}

static int processor_name(char *name, int *resultlen) {
    struct utsname system;
    uname(&system);
    return fs_string_return(system.nodename, name, MPI_MAX_PROCESSOR_NAME, resultlen);
}

FS_PROFILED(MPI_Get_processor_name);
int PMPI_Get_processor_name(char *name, int *resultlen) {
    return FS_CALL(FS_NO_OWNER, processor_name(name, resultlen));
}

// ---- Versions. Any thread may ask at any time, so only a failure enters the engine.

static int report(const char *call, int status) {
    return status == MPI_SUCCESS ? status : FS_CALL_AS(call, FS_NO_OWNER, status);
}

static int store_version(int major, int minor, int *version, int *subversion) {
    FS_CHECK_POINTER(version);
    FS_CHECK_POINTER(subversion);
    *version = major;
    *subversion = minor;
    return MPI_SUCCESS;
}

FS_PROFILED(MPI_Get_version);
int PMPI_Get_version(int *version, int *subversion) {
    return report("MPI_Get_version",
                  store_version(MPI_VERSION, MPI_SUBVERSION, version, subversion));
}

FS_PROFILED(MPI_Abi_get_version);
int PMPI_Abi_get_version(int *version, int *subversion) {
    return report("MPI_Abi_get_version",
                  store_version(MPI_ABI_VERSION, MPI_ABI_SUBVERSION, version, subversion));
}

FS_PROFILED(MPI_Get_library_version);
int PMPI_Get_library_version(char *version, int *resultlen) {
    return report("MPI_Get_library_version",
                  fs_string_return("Farside " FS_VERSION ", MPI 5.0 standard ABI", version,
                                   MPI_MAX_LIBRARY_VERSION_STRING, resultlen));
}

// ---- Clocks. All ranks of a host read the same one.

static double seconds(struct timespec time) {
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

FS_PROFILED(MPI_Wtime);
double PMPI_Wtime(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return seconds(now);
}

FS_PROFILED(MPI_Wtick);
double PMPI_Wtick(void) {
    struct timespec resolution;
    clock_getres(CLOCK_MONOTONIC, &resolution);
    return seconds(resolution);
}

// Only a profiling library gives it a meaning.
FS_PROFILED(MPI_Pcontrol);
int PMPI_Pcontrol(FS_UNUSED const int level, ...) { return MPI_SUCCESS; }
