// From a call to its line of source.
#include "core/source_line.h"

#include "unit.h"

#include <stdio.h>

static FS_NOINLINE fs_code code_of_caller(void) {
    return fs_code_of_call((uintptr_t)__builtin_return_address(0));
}

static void assert_is_line(fs_code code, int number) {
    if (!FS_HAVE_LIBDW) skip(); // the build had no headers of libdw
    char expected[64];
    snprintf(expected, sizeof expected, "callers.c:%d", number);
    fs_source_line line = fs_source_line_of(code);
    assert_true(line.has_line);
    assert_string_equal(basename(line.place), expected);
}

static void a_call_has_its_line(FS_UNUSED void **state) {
    assert_is_line(code_of_caller(), __LINE__);
    assert_string_equal(fs_source_line_of(code_of_caller()).function, __func__);
}

// Here the library is part of the program, so its own frame comes first.
static void the_stack_has_its_lines(FS_UNUSED void **state) {
    fs_code callers[2];
    assert_int_equal(fs_find_callers(callers, 2, NULL), 2);
    assert_is_line(callers[1], __LINE__ - 1);
}

// Returns whether the stack is as it was at the last call.
static FS_NOINLINE bool has_same_callers(void) {
    static fs_stack_print print;
    bool matches = fs_stack_matches(&print, __builtin_frame_address(0));
    print.start = __builtin_frame_address(0);
    fs_find_callers((fs_code[4]){0}, 4, &print);
    if (!print.start) skip(); // this processor keeps its return addresses elsewhere
    return matches;
}

static FS_NOINLINE void expect_same_callers(bool expected) {
    assert_int_equal(has_same_callers(), expected);
}

// The two loops differ only in an outer return address.
static void a_print_tells_callers_apart(FS_UNUSED void **state) {
    for (volatile int round = 0; round < 3; round++) expect_same_callers(round > 0);
    for (volatile int round = 0; round < 3; round++) expect_same_callers(round > 0);
}

static void a_file_that_is_gone_gives_the_offset(FS_UNUSED void **state) {
    fs_source_line line = fs_source_line_of((fs_code){"/no/such/program", 0x1234});
    assert_false(line.has_line);
    assert_string_equal(line.place, "/no/such/program+0x1234");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_has_its_line),
        cmocka_unit_test(the_stack_has_its_lines),
        cmocka_unit_test(a_print_tells_callers_apart),
        cmocka_unit_test(a_file_that_is_gone_gives_the_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
