# The reduction kernels are plain loops, which -O2 leaves scalar.
$(BUILD)/obj/src/datatype/reduce.o: FILE_FLAGS := -O3 -fno-lto
# A strided copy takes 40% longer when its short loop straddles a cache line.
$(BUILD)/obj/src/datatype/series.o: FILE_FLAGS := -falign-loops=64 -fno-lto
# The one-sided fast paths call nothing, and are tuned as they come out of their own files.
$(patsubst %,$(BUILD)/obj/src/mpi/rma/%.o,transfer accumulate sync): FILE_FLAGS := -fno-lto

include src/hooks/rules.mk

ifdef HAVE_PYTHON
include src/compat/rules.mk
endif
