#include "io/path.h"

#include "fbtl/fbtl.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; // as in Linux

// Each chooses a driver in some version of ROMIO. Here the kernel's own serves them all.
static const char *const prefixes[] = {
    "bg:",      "bgl:", "bglockless:", "daos:", "gpfs:",  "hfs:",   "ime:",
    "lustre:",  "nfs:", "panfs:",      "pfs:",  "piofs:", "pvfs:",  "pvfs2:",
    "quobyte:", "sfs:", "testfs:",     "ufs:",  "xfs:",   "zoidfs:"};

static size_t prefix_length(const char *name) {
    for (size_t i = 0; i < FS_LENGTH(prefixes); i++)
        if (strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0) return strlen(prefixes[i]);
    return 0;
}

int fs_path_from_name(const char *name, const char **out) {
    const char *path = name + prefix_length(name);
    if (path > name && !*path)
        return fs_error(MPI_ERR_BAD_FILE, "no file's name follows the prefix in \"%s\"", name);
    *out = path;
    return MPI_SUCCESS;
}

int fs_path_check_regular(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return errno == ENOENT ? MPI_SUCCESS : fs_fbtl_error(errno, "examine", path);
    if (S_ISREG(facts.st_mode)) return MPI_SUCCESS;
    return fs_error(MPI_ERR_BAD_FILE, "%s is not a regular file", path);
}

// Unlike realpath, this allows a link to a file that does not exist yet.
int fs_path_follow_links(const char *path, char out[PATH_MAX]) {
    if (!memccpy(out, path, '\0', PATH_MAX)) return fs_fbtl_error(ENAMETOOLONG, "follow", path);
    for (int links = 0; links <= MOST_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t length = readlink(out, target, sizeof target - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? MPI_SUCCESS
                                                      : fs_fbtl_error(errno, "follow", path);
        target[length] = '\0';
        // A relative target counts from the link's folder.
        const char *slash = strrchr(out, '/');
        size_t folder = slash && target[0] != '/' ? (size_t)(slash + 1 - out) : 0;
        if (!memccpy(out + folder, target, '\0', PATH_MAX - folder))
            return fs_fbtl_error(ENAMETOOLONG, "follow", path);
    }
    return fs_fbtl_error(ELOOP, "follow", path);
}
