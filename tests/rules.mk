# "make test" builds and runs the tests. TESTS, ROUTES and TIME_FACTOR choose; see tests/run.
.PHONY: test test-roce test-cluster test-programs

test_programs = $(patsubst %.c,$(BUILD)/%,$(call sources,$1))
UNIT_TESTS := $(call test_programs,tests/unit)
MPI_TESTS := $(call test_programs,tests/mpi tests/cli)

$(BUILD)/obj/tests/%.o: FILE_FLAGS := -Wno-conversion

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $(filter %.o,$^) $(ARCHIVE) -lcmocka $(LDLIBS) -o $@

$(MPI_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o | $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) $^ -L$(BUILD)/lib -Wl,-rpath,$(abspath $(BUILD)/lib) -lmpi_abi $(LDLIBS) -o $@

VERBS_DOUBLE := $(BUILD)/tests/verbs-double/libibverbs.so.1
$(VERBS_DOUBLE): $(call objects,tests/verbs-double)
	@mkdir -p $(@D)
	@$(LINK) -shared -Wl,-soname,$(@F) $^ -o $@

test-programs: all $(UNIT_TESTS) $(MPI_TESTS) $(VERBS_DOUBLE)

TIME_FACTOR ?= $(if $(SANITIZE),4,1)
RUN_TESTS = set -f; $(foreach name,BUILD ROUTES SANITIZE TIME_FACTOR,$(name)='$($(name))')

test: test-programs
	@$(RUN_TESTS) tests/run $(TESTS)

test-roce test-cluster: test-%: test-programs
	@$(RUN_TESTS) tests/$*/run $(TESTS)
