// The node map, and the text of PMI-1.
#include "boot/nodes.h"
#include "boot/pmi1/wire.h"
#include "unit.h"

// `nodes` has one digit for each rank.
static void check_map(const char *mapping, int pieces, const char *nodes, int hosts) {
    int size = (int)strlen(nodes);
    fs_host_layout layout = fs_pmi_parse_mapping(mapping, size);
    CHECK(layout.count > 0);
    for (int self = 0; self < size; self++) {
        fs_job = (fs_job_state){.rank = self, .size = size};
        fs_nodes_map(&layout, pieces);
        assert_int_equal(fs_job.hosts, hosts);
        assert_int_equal(fs_job.node, nodes[self] - '0');
        int index = 0, highest = 0;
        for (int other = 0; other < size; other++) {
            bool here = nodes[other] == nodes[self];
            highest = FS_MAX(highest, nodes[other] - '0');
            assert_int_equal(fs_job_node_of(other), nodes[other] - '0');
            assert_int_equal(fs_job_node_index_of(other), here ? index : -1);
            if (other == self) assert_int_equal(fs_job.node_index, index);
            if (here) assert_int_equal(fs_job_rank_at(index++), other);
        }
        assert_int_equal(fs_job.node_size, index);
        assert_int_equal(fs_job.nodes, highest + 1);
        fs_nodes_forget();
    }
    free(layout.blocks);
}

static void nodes_follow_the_launcher(FS_UNUSED void **state) {
    check_map("(vector,(0,1,1))", 1, "0000", 1);
    check_map("(vector,(0,3,2))", 1, "00112", 3);
    check_map("(vector,(0,3,1))", 1, "0120120", 3);
    check_map("(vector,(0,1,3),(1,2,1))", 1, "0001200", 3);
    check_map("(vector,(2,1,2),(0,2,1))", 1, "0012", 3);
    check_map("(vector,(0,8,2))", 1, "001", 2);
}

static void hosts_are_cut_into_blocks(FS_UNUSED void **state) {
    check_map("(vector,(0,1,5))", 2, "00011", 1);
    check_map("(vector,(0,1,3))", 8, "012", 1);
    check_map("(vector,(0,2,1))", 2, "01012323", 2);
}

static void bad_mappings_are_refused(FS_UNUSED void **state) {
    static const char *const texts[] = {"",
                                        "(vector)",
                                        "(vector,(0,1,0))",
                                        "(vector,(0,1,2)",
                                        "(vector,(-1,1,1))",
                                        "(vector,(9,1,1))",
                                        "(vector,(0,1,99999999999))",
                                        "(vector,(0,1,1))x"};
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_int_equal(fs_pmi_parse_mapping(texts[i], 4).count, 0);
}

static void fields_come_in_any_order(FS_UNUSED void **state) {
    char line[] = "  rc=-1 stray  value=a=b cmd=get_result size=12x";
    fs_pmi_message message;
    int number;
    fs_pmi_parse(line, &message);
    assert_string_equal(fs_pmi_text(&message, "cmd"), "get_result");
    assert_string_equal(fs_pmi_text(&message, "value"), "a=b");
    assert_string_equal(fs_pmi_text(&message, "absent"), "");
    assert_true(fs_pmi_number(&message, "rc", &number) && number == -1);
    assert_false(fs_pmi_number(&message, "size", &number));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_follow_the_launcher), cmocka_unit_test(hosts_are_cut_into_blocks),
        cmocka_unit_test(bad_mappings_are_refused), cmocka_unit_test(fields_come_in_any_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
