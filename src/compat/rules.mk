# The MPICH interface and the Fortran bindings: the same objects, each with its own dialect.
GENERATED := $(BUILD)/generated/compat
GENERATOR := $(wildcard src/compat/generate/*.py)
GENERATED_SOURCES := $(GENERATED)/calls.c $(GENERATED)/fortran_calls.c
PREPROCESSOR += -I$(BUILD)/generated

$(GENERATED_SOURCES) $(GENERATED)/calls.h $(GENERATED)/mpi.f90 $(BUILD)/include/mpif.h: \
    include/mpi.h src/compat/functions.txt $(GENERATOR)
	@python3 -B src/compat/generate/main.py include/mpi.h src/compat/functions.txt $@

GENERATED_OBJECTS := $(GENERATED_SOURCES:%.c=$(BUILD)/obj/%.o)
MPICH_OBJECTS := $(call objects,src/compat/mpich)
STANDARD_OBJECTS := $(call objects,src/compat/standard)
COMPAT_OBJECTS := $(filter-out $(MPICH_OBJECTS) $(STANDARD_OBJECTS),$(call objects,src/compat)) \
                  $(GENERATED_OBJECTS)
COMPAT_CORE := $(BUILD)/obj/src/core/base.o

$(COMPAT_OBJECTS) $(MPICH_OBJECTS) \
$(patsubst %.c,$(BUILD)/lint/%.ok,$(call sources,src/compat)): | $(GENERATED)/calls.h
# A thousand functions that only forward: what they call is instrumented, and has the debug data.
$(GENERATED_OBJECTS): private SANITIZER_FLAGS :=
$(GENERATED_OBJECTS): private FILE_FLAGS := -g1 $(if $(SANITIZE),-O0)

# ---- The MPICH interface. Each of MPICH's names is an empty library that needs the real one, so
# that preloading them does not put its functions ahead of a profiling library's.
MPICH_FOLDER := $(BUILD)/lib/farside/mpich
MPICH_LAYER := $(MPICH_FOLDER)/libfarside_mpich.so
MPICH_NAMES := $(patsubst %,$(MPICH_FOLDER)/lib%.so.12,mpi mpich mpifort mpichfort)

$(MPICH_LAYER): $(COMPAT_OBJECTS) $(MPICH_OBJECTS) $(COMPAT_CORE)
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(LINK) -shared -Wl,-soname,$(@F),-z,defs,-z,nodelete $^ -ldl -o $@

$(MPICH_NAMES): $(MPICH_LAYER)
	@$(CC) $(LDFLAGS) -shared -nostdlib -Wl,-soname,$(@F),-rpath,'$$ORIGIN',--no-as-needed $< -o $@

all: $(MPICH_NAMES)

# ---- Fortran on the standard ABI
FORTRAN_LIBRARY := $(BUILD)/lib/libfarside_fortran.so

$(FORTRAN_LIBRARY).1: $(COMPAT_OBJECTS) $(STANDARD_OBJECTS) $(COMPAT_CORE) \
    src/compat/standard/exports.map | $(LIBRARY)
	@echo "  LINK $@"
	@$(LINK) -shared -Wl,-soname,$(@F),-z,defs,-z,nodelete,--version-script,$(filter %.map,$^) \
	    $(filter %.o,$^) -ldl -L$(@D) -Wl,-rpath,'$$ORIGIN',--no-as-needed -lmpi_abi -o $@

$(FORTRAN_LIBRARY): $(FORTRAN_LIBRARY).1
	@ln -sf $(<F) $@

# The compiler leaves a module that has not changed alone.
$(BUILD)/include/mpi.mod: $(GENERATED)/mpi.f90 $(BUILD)/config.mk
	@mkdir -p $(@D)
	@echo "  FC   $@"
	@$(FORTRAN) -fsyntax-only -J$(@D) $< && touch $@

ifdef FORTRAN
all: $(FORTRAN_LIBRARY) $(BUILD)/include/mpif.h $(BUILD)/include/mpi.mod
endif
