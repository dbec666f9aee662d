#include "name.c"
