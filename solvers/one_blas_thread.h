// Include this in one source file of a program, such as the one with main(), and OpenBLAS will
// start no threads. It otherwise starts one per core as it loads, before any of our code runs, and
// they spin for longer than many a solve takes. The solvers never use them. A program that wants
// threaded BLAS for its own work leaves this out.
#pragma once

// OpenBLAS asks this function of its own for the value of OPENBLAS_NUM_THREADS, and the dynamic
// linker prefers the program's. Under a static OpenBLAS, the library's own wins over a weak one.
extern "C" [[gnu::weak, gnu::visibility("default")]] int openblas_num_threads_env() { return 1; }
