// From the file names that users give to the paths of files.
#ifndef FS_IO_PATH_H
#define FS_IO_PATH_H

#include <limits.h>

// The rest of a name that starts with one of ROMIO's prefixes, such as "lustre:", or else all of
// it.
int fs_path_from_name(const char *name, const char **out);

// Fails if there is something at the path, and that is not a regular file.
int fs_path_check_regular(const char *path);

// Follows symbolic links to the name that a file has, or would get, in its own folder.
int fs_path_follow_links(const char *path, char out[PATH_MAX]);

#endif
