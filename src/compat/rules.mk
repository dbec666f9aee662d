# The MPICH interface and the Fortran bindings: the same objects, each with its own dialect.
GENERATED := $(BUILD)/generated/compat
GENERATOR := $(wildcard src/compat/generate/*.py)
GENERATED_SOURCES := $(patsubst %,$(GENERATED)/%.c,calls fortran_calls mpich_calls \
                                                   mpich_fortran_calls mpich_modules)
PREPROCESSOR += -I$(BUILD)/generated

$(GENERATED_SOURCES) $(GENERATED)/calls.h $(GENERATED)/modules.f90 $(BUILD)/include/mpif.h: \
    $(wildcard include/*.h src/compat/mpich/*.def) src/compat/functions.txt $(GENERATOR)
	@python3 -B src/compat/generate/main.py $@

# ---- Objects. Entry points are compiled a second time, as compat/export.h explains.
generated = $(patsubst %,$(BUILD)/obj/$(GENERATED)/%.o,$1)
profiled = $(1:.o=.profiled.o)
twice = $1 $(call profiled,$1)

$(BUILD)/obj/%.profiled.o: PREPROCESSOR += -DFS_PROFILED_ENTRIES
$(BUILD)/obj/%.profiled.o: %.c $(BUILD)/config.mk
	$(compile)

C_ENTRIES := $(call objects,src/compat/c) $(call generated,calls)
FORTRAN_ENTRIES := $(call objects,$(wildcard src/compat/fortran/*.c)) $(call generated,fortran_calls)
COMPAT_OBJECTS := $(call objects,$(wildcard src/compat/*.c) src/compat/fortran/arguments) \
                  $(C_ENTRIES) $(call twice,$(FORTRAN_ENTRIES))
MPICH_OBJECTS := $(call objects,src/compat/mpich) $(call generated,mpich_calls mpich_modules) \
                 $(call twice,$(call generated,mpich_fortran_calls))
STANDARD_OBJECTS := $(call objects,src/compat/standard) $(call profiled,$(C_ENTRIES))
COMPAT_CORE := $(BUILD)/obj/src/core/base.o

$(COMPAT_OBJECTS) $(MPICH_OBJECTS) $(STANDARD_OBJECTS) \
$(patsubst %.c,$(BUILD)/lint/%.ok,$(call sources,src/compat)): | $(GENERATED)/calls.h
# Thousands of functions that only forward: what they call is instrumented, and has the debug data.
GENERATED_OBJECTS := $(call twice,$(GENERATED_SOURCES:%.c=$(BUILD)/obj/%.o))
$(GENERATED_OBJECTS): private SANITIZER_FLAGS :=
$(GENERATED_OBJECTS): private FILE_FLAGS := -g1 $(if $(SANITIZE),-O0)

# ---- The MPICH interface. Each of MPICH's names is an empty library that needs the real one, so
# that preloading them does not put its functions ahead of a profiling library's.
MPICH_FOLDER := $(BUILD)/lib/farside/mpich
MPICH_LAYER := $(MPICH_FOLDER)/libfarside_mpich.so
MPICH_NAMES := $(patsubst %,$(MPICH_FOLDER)/lib%.so.12,mpi mpich mpifort mpichfort)
NM ?= nm

$(GENERATED)/mpich_aliases.ld: $(COMPAT_OBJECTS) $(MPICH_OBJECTS) $(GENERATOR)
	@$(NM) -gP $(filter %.o,$^) | python3 -B src/compat/generate/mpich_aliases.py >$@

$(MPICH_LAYER): $(COMPAT_OBJECTS) $(MPICH_OBJECTS) $(COMPAT_CORE) $(GENERATED)/mpich_aliases.ld
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(LINK) -shared -Wl,-soname,$(@F),-z,defs,-z,nodelete $^ -ldl -o $@

$(MPICH_NAMES): $(MPICH_LAYER)
	@$(CC) $(LDFLAGS) -shared -nostdlib -Wl,-soname,$(@F),-rpath,'$$ORIGIN',--no-as-needed $< -o $@

all: $(MPICH_NAMES)

# ---- Fortran on the standard ABI
FORTRAN_LIBRARY := $(BUILD)/lib/libfarside_fortran.so
FORTRAN_MODULES := $(call generated,modules)

# This also writes the modules' files, beside the headers.
$(FORTRAN_MODULES): $(GENERATED)/modules.f90 $(BUILD)/config.mk
	@mkdir -p $(@D) $(BUILD)/include
	@echo "  FC   $<"
	@$(FORTRAN) -O2 -fPIC -J$(BUILD)/include -c $< -o $@

$(FORTRAN_LIBRARY).1: $(COMPAT_OBJECTS) $(STANDARD_OBJECTS) $(FORTRAN_MODULES) $(COMPAT_CORE) \
    src/compat/standard/exports.map | $(LIBRARY)
	@echo "  LINK $@"
	@$(LINK) -shared -Wl,-soname,$(@F),-z,defs,-z,nodelete,--version-script,$(filter %.map,$^) \
	    $(filter %.o,$^) -ldl -L$(@D) -Wl,-rpath,'$$ORIGIN',--no-as-needed -lmpi_abi -o $@

$(FORTRAN_LIBRARY): $(FORTRAN_LIBRARY).1
	@ln -sf $(<F) $@

ifdef FORTRAN
all: $(FORTRAN_LIBRARY) $(BUILD)/include/mpif.h
endif
