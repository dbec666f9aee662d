// The calls whose length arguments count a terminator in C but not in Fortran.
#include "compat/fortran/fortran.h"

FS_FORTRAN_AND_F08(info_get, const int *info, const char *key, const int *valuelen, char *value,
                   int *flag, int *ierror, size_t key_length, size_t value_length) {
    fs_scratch room;
    fs_fortran_text text;
    int code = FS_C(Info_get)(*info, fs_fortran_trimmed(key, key_length, &room),
                              FS_MIN(*valuelen, (int)sizeof text - 1), text, flag);
    if (code == MPI_SUCCESS && *flag) fs_fortran_assign(text, value, value_length);
    fs_scratch_release(&room);
    fs_fortran_return(ierror, code);
}

// *wanted is how many characters the caller wants, perhaps none, and becomes how many there are.
static void offer(char *text, int *wanted, char *string, size_t length) {
    int available = (int)strlen(text);
    if (*wanted > 0) {
        text[FS_MIN(*wanted, available)] = '\0';
        fs_fortran_assign(text, string, length);
    }
    *wanted = available;
}

FS_FORTRAN_AND_F08(info_get_string, const int *info, const char *key, int *buflen, char *value,
                   int *flag, int *ierror, size_t key_length, size_t value_length) {
    fs_scratch room;
    fs_fortran_text text;
    int code = FS_C(Info_get_string)(*info, fs_fortran_trimmed(key, key_length, &room),
                                     &(int){sizeof text}, text, flag);
    if (code == MPI_SUCCESS && *flag) offer(text, buflen, value, value_length);
    fs_scratch_release(&room);
    fs_fortran_return(ierror, code);
}

FS_FORTRAN_AND_F08(session_get_nth_pset, const int *session, const int *info, const int *n,
                   int *pset_len, char *pset_name, int *ierror, size_t name_length) {
    fs_fortran_text text;
    int code = FS_C(Session_get_nth_pset)(*session, *info, *n, &(int){sizeof text}, text);
    if (code == MPI_SUCCESS) offer(text, pset_len, pset_name, name_length);
    fs_fortran_return(ierror, code);
}
