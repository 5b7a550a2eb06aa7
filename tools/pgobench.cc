#include "pgobench/solvers/one_blas_thread.h"
#include "pgobench/tools/main.h"

int main(int argc, char** argv) { return pgo::main(pgo::BuiltInRegistry(), argc, argv); }
