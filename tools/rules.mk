# Each folder of C files under tools/ is a program of the same name.
TOOLS := $(patsubst tools/%/,$(BUILD)/bin/%,$(sort $(dir $(wildcard tools/*/*.c))))
WRAPPERS := $(BUILD)/bin/mpicc $(BUILD)/bin/mpicxx $(if $(FORTRAN),$(BUILD)/bin/mpifort)

$(foreach tool,$(TOOLS),$(eval $(tool): $(call objects,tools/$(notdir $(tool)))))
$(TOOLS): $(ARCHIVE)
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(LINK) $(filter %.o,$^) $(ARCHIVE) $(LDLIBS) -o $@

# Build systems try all of the customary names, and would take a missing one from another MPI.
CXX_ALIASES := mpic++ mpiCC
FORTRAN_ALIASES := $(if $(FORTRAN),mpif90 mpif77)
ALIASES := $(addprefix $(BUILD)/bin/,mpirun $(CXX_ALIASES) $(FORTRAN_ALIASES))
$(BUILD)/bin/mpirun: | $(BUILD)/bin/mpiexec
$(CXX_ALIASES:%=$(BUILD)/bin/%): | $(BUILD)/bin/mpicxx
$(FORTRAN_ALIASES:%=$(BUILD)/bin/%): | $(BUILD)/bin/mpifort
$(ALIASES):
	@ln -sf $(notdir $|) $@

$(BUILD)/bin/mpicc: LANGUAGE := CC
$(BUILD)/bin/mpicxx: LANGUAGE := CXX
$(BUILD)/bin/mpifort: LANGUAGE := FC
$(BUILD)/bin/mpifort: FC := $(FORTRAN)
# Through mpif.h, one subroutine takes buffers of many types.
$(BUILD)/bin/mpifort: LANGUAGE_FLAGS := -fallow-argument-mismatch
$(BUILD)/bin/mpifort: BINDINGS := -lfarside_fortran
$(WRAPPERS): tools/wrappers/mpicc.in $(BUILD)/config.mk
	@mkdir -p $(@D)
	@sed -e 's|MPI_LANGUAGE|MPI_$(LANGUAGE)|' -e 's|@COMPILER@|$($(LANGUAGE))|' \
	    -e 's|@LANGUAGE@|$(LANGUAGE)|' -e 's|@VERSION@|$(VERSION)|' \
	    -e 's|@FLAGS@|$(strip $(LANGUAGE_FLAGS) $(SANITIZER_FLAGS))|' \
	    -e 's|@LIBRARIES@|$(strip $(BINDINGS) -lmpi_abi)|' $< >$@
	@chmod +x $@

all: $(TOOLS) $(WRAPPERS) $(ALIASES)
