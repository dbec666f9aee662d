// ranks: 2
// Attributes and names.
#include "check.h"

// Each value is a one-letter string, and its deletion appends the letter here.
static char deleted[16];
static int verdict = MPI_SUCCESS;

static int note_deletion(MPI_Comm comm, int key, void *value, void *extra) {
    void *still_there;
    int found;
    MPI_Comm_get_attr(comm, key, &still_there, &found);
    CHECK(found && still_there == value && extra == deleted);
    if (verdict == MPI_SUCCESS) deleted[strlen(deleted)] = *(char *)value;
    return verdict;
}

static void expect_deleted(const char *letters) {
    CHECK(strcmp(deleted, letters) == 0);
    memset(deleted, 0, sizeof deleted);
}

static int make_key(MPI_Comm_copy_attr_function *copy) {
    int key;
    MPI_Comm_create_keyval(copy, note_deletion, &key, deleted);
    return key;
}

static void life_of_attributes(void) {
    int copied = make_key(MPI_COMM_DUP_FN), private = make_key(MPI_COMM_NULL_COPY_FN), found;
    MPI_Comm first, second;
    char *value;
    MPI_Comm_dup(MPI_COMM_WORLD, &first);
    MPI_Comm_set_attr(first, copied, "a");
    MPI_Comm_set_attr(first, copied, "b");
    expect_deleted("a");
    MPI_Comm_set_attr(first, private, "c");
    MPI_Comm_dup(first, &second);
    MPI_Comm_get_attr(second, private, &value, &found);
    CHECK(!found);

    verdict = MPI_ERR_OTHER;
    CHECK_ERROR(MPI_Comm_delete_attr(second, copied), MPI_ERR_OTHER);
    verdict = MPI_SUCCESS;
    MPI_Comm_get_attr(second, copied, &value, &found);
    CHECK(found && *value == 'b');
    CHECK_ERROR(MPI_Type_set_attr(MPI_INT, copied, NULL), MPI_ERR_KEYVAL);

    int stale = copied;
    MPI_Comm_free_keyval(&copied);
    MPI_Comm_free_keyval(&private);
    MPI_Comm_free(&first);
    MPI_Comm_free(&second);
    expect_deleted("cbb");
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, stale, NULL), MPI_ERR_KEYVAL);
}

static int copy_next_letter(MPI_Datatype type, int key, void *extra, void *in, void *out,
                            int *keep) {
    CHECK(type == MPI_INT && key != MPI_KEYVAL_INVALID && !extra);
    *(char **)out = (char *)in + 1;
    *keep = true;
    return verdict;
}

static void type_attributes(void) {
    int key, found;
    char *value;
    MPI_Datatype copy;
    MPI_Type_create_keyval(copy_next_letter, MPI_TYPE_NULL_DELETE_FN, &key, NULL);
    MPI_Type_set_attr(MPI_INT, key, "xy");
    MPI_Type_dup(MPI_INT, &copy);
    MPI_Type_get_attr(copy, key, &value, &found);
    CHECK(found && *value == 'y');
    MPI_Type_free(&copy);
    verdict = MPI_ERR_ARG;
    CHECK_ERROR(MPI_Type_dup(MPI_INT, &copy), MPI_ERR_ARG);
    verdict = MPI_SUCCESS;
    MPI_Type_delete_attr(MPI_INT, key);
    MPI_Type_free_keyval(&key);
    CHECK_EQUAL(key, MPI_KEYVAL_INVALID);
}

static void predefined_attributes(void) {
    int *value, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &value, &found);
    CHECK(found && *value == ranks);
    MPI_Attr_get(MPI_COMM_WORLD, MPI_TAG_UB, &value, &found);
    CHECK(found);
    MPI_Sendrecv(NULL, 0, MPI_INT, right, *value, NULL, 0, MPI_INT, left, *value, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, MPI_TAG_UB, NULL), MPI_ERR_KEYVAL);
}

static void names(void) {
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Type_get_name(MPI_DOUBLE_INT, name, &length);
    CHECK(strcmp(name, "MPI_DOUBLE_INT") == 0 && length == 14);
    MPI_Win_get_name(MPI_WIN_NULL, name, &length);
    CHECK(strcmp(name, "MPI_WIN_NULL") == 0);
    MPI_Comm_set_name(MPI_COMM_WORLD, " all  ");
    MPI_Comm_get_name(MPI_COMM_WORLD, name, &length);
    CHECK(strcmp(name, " all") == 0 && length == 4);
}

int main(void) {
    test_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    life_of_attributes();
    type_attributes();
    predefined_attributes();
    names();

    MPI_Comm_set_attr(MPI_COMM_SELF, make_key(MPI_COMM_NULL_COPY_FN), "1");
    MPI_Comm_set_attr(MPI_COMM_SELF, make_key(MPI_COMM_NULL_COPY_FN), "2");
    int status = test_finish();
    expect_deleted("21");
    return status;
}
