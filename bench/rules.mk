# The benchmarks are ordinary MPI programs.
BENCHMARKS := $(BUILD)/bin/farside-bench $(BUILD)/bin/farside-bench-io

$(BUILD)/bin/farside-bench: $(filter-out $(call objects,bench/io),$(call objects,bench))
$(BUILD)/bin/farside-bench-io: $(call objects,bench/io)
$(BENCHMARKS): | $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(LINK) $^ -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -lmpi_abi $(LDLIBS) -o $@

all: $(BENCHMARKS)

run: all
	$(BUILD)/bin/mpiexec -n 2 $(BUILD)/bin/farside-bench
