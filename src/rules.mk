# The reduction kernels are plain loops, which -O2 leaves scalar.
$(BUILD)/obj/src/datatype/reduce.o: FILE_FLAGS := -O3

ifdef HAVE_PYTHON
include src/compat/rules.mk
endif
