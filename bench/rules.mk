# The benchmark is an ordinary MPI program.
$(BUILD)/bin/farside-bench: $(call objects,bench) | $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(LINK) $^ -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -lmpi_abi $(LDLIBS) -o $@

all: $(BUILD)/bin/farside-bench

run: all
	$(BUILD)/bin/mpiexec -n 2 $(BUILD)/bin/farside-bench
