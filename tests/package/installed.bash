#!/bin/bash
# The ways to use an installed Farside. Each builds an example, and runs it on that tree's library.
source tests/cli/check.bash
# Nothing may come from the build that runs these tests, nor from the make that started them.
PATH=${PATH#"$BUILD/bin:$BUILD/tests/cli:"}
unset MAKEFLAGS MAKELEVEL PREFIX DESTDIR LD_LIBRARY_PATH

check_program() { # PROGRAM TREE MPIEXEC
    expect 0 env -i "$3" -n 3 "$1"
    lines 1 '^halo: .* on 3 ranks, 0 wrong cells'
    expect 0 ldd "$1"
    [[ $(sed -n 's/.*libmpi_abi.so.1 => \(.*\) (.*/\1/p' <<<"$output") -ef $2/lib/libmpi_abi.so.1 ]] ||
        fail "the library is not that of $2"
}

check_mpicc() { # EXAMPLES TREE MPICC MPIEXEC
    expect 0 "$3" "$1/halo.c" -o "$scratch/by-mpicc"
    check_program "$scratch/by-mpicc" "$2" "$4"
}

check_mpifort() { # MPIFORT MPIEXEC
    expect 0 "$1" tests/package/ranks.f90 -o "$scratch/by-mpifort"
    expect 0 env -i "$2" -n 3 "$scratch/by-mpifort"
    lines 3 '^Farside .* 3$'
}

# Under our launcher MPICH itself would get the answer too, so the library must say that it ran.
check_mpich_abi() { # EXAMPLES MPIEXEC
    expect 0 mpicc.mpich "$1/halo.c" -o "$scratch/by-mpich"
    expect 0 env -i FARSIDE_VERBOSE=1 "$2" --mpich-abi -n 3 "$scratch/by-mpich"
    lines 3 'osc: selected sm'
    lines 1 '^halo: .* on 3 ranks, 0 wrong cells'
}

check_pkg_config() { # EXAMPLES TREE FOLDER
    local flags
    PKG_CONFIG_PATH=$3 expect 0 pkg-config --cflags --libs farside
    # shellcheck disable=SC2162 # pkg-config escapes spaces with backslashes
    read -a flags <<<"$output"
    expect 0 cc "$1/halo.c" "${flags[@]}" -o "$scratch/by-pkg-config"
    check_program "$scratch/by-pkg-config" "$2" "$2/bin/mpiexec"
}

check_cmake() { # EXAMPLES TREE OPTION...
    local folder=$scratch/by-cmake
    rm -rf "$folder"
    expect 0 cmake -S tests/package -B "$folder" -DEXAMPLES="$1" "${@:3}"
    expect 0 cmake --build "$folder"
    expect 0 ctest --test-dir "$folder" --verbose
    lines 1 'on 3 ranks, 0 wrong cells'
    check_program "$folder/halo" "$2" "$2/bin/mpiexec"
}
