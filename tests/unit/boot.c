// The node map, ancestors, and the text of PMI-1.
#include "boot/lineage.h"
#include "boot/nodes.h"
#include "boot/pmi1/wire.h"
#include "unit.h"

static fs_host_layout layout_of(const char *hosts) {
    fs_host_layout layout = {0};
    for (const char *next = hosts; *next; next++) fs_host_layout_add(&layout, *next - '0');
    return layout;
}

// `host_of` and `nodes` have one digit for each rank.
static void check_map(const char *host_of, int pieces, const char *nodes, int hosts) {
    int size = (int)strlen(nodes);
    fs_host_layout layout = layout_of(host_of);
    for (int self = 0; self < size; self++) {
        fs_job = (fs_job_state){.rank = self, .size = size};
        fs_nodes_map(&layout, pieces);
        assert_int_equal(fs_job.hosts, hosts);
        assert_int_equal(fs_job.node, nodes[self] - '0');
        assert_int_equal(fs_job.host_first, strchr(host_of, host_of[self]) - host_of);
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

static void nodes_follow_the_hosts(FS_UNUSED void **state) {
    check_map("0000", 1, "0000", 1);
    check_map("00112", 1, "00112", 3);
    check_map("0120120", 1, "0120120", 3);
    check_map("0001200", 1, "0001200", 3);
    check_map("2201", 1, "0012", 3);
    check_map("001", 1, "001", 2);
    check_map("0011122330", 1, "0011122330", 4);
}

static void hosts_are_cut_into_blocks(FS_UNUSED void **state) {
    check_map("00000", 2, "00011", 1);
    check_map("000", 8, "012", 1);
    check_map("01010101", 2, "01012323", 2);
}

// Every rank fetches the layout, so the usual ones must not grow with the job.
static void regular_layouts_are_short(FS_UNUSED void **state) {
    fs_host_layout in_blocks = layout_of("000111222333444555"), cyclic = layout_of("012345012345");
    assert_int_equal(in_blocks.count, 2);
    assert_int_equal(cyclic.count, 3);
    free(in_blocks.blocks);
    free(cyclic.blocks);
}

static void the_launcher_is_the_nearest_common_ancestor(FS_UNUSED void **state) {
    fs_lineage common = {{40, 30, 20, 10}};
    fs_lineage_intersect(&common, &(fs_lineage){{50, 30, 20, 10}});
    assert_int_equal(common.ancestors[0], 30);
    fs_lineage_intersect(&common, &(fs_lineage){{20, 10}});
    assert_int_equal(common.ancestors[0], 20);
    fs_lineage_intersect(&common, &(fs_lineage){{60}});
    assert_int_equal(common.ancestors[0], 0);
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
        cmocka_unit_test(nodes_follow_the_hosts), cmocka_unit_test(hosts_are_cut_into_blocks),
        cmocka_unit_test(regular_layouts_are_short),
        cmocka_unit_test(the_launcher_is_the_nearest_common_ancestor),
        cmocka_unit_test(fields_come_in_any_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
