// Stops a program that was built for a newer x86-64 processor than it runs on, as on a cluster
// whose nodes are older than its login machine. Include it in one source file.
#pragma once

#if defined(__x86_64__)

#include <cstdio>

#include <unistd.h>

// The compiler defines an extension's macro as 1 if it may use it, and else leaves the name as it
// is.
#define PGO_TEXT_OF(value) #value
#define PGO_REQUIRE_EXTENSION(macro, name) \
  if (PGO_TEXT_OF(macro)[0] == '1' && !__builtin_cpu_supports(name)) missing = name

// It runs before any other constructor, and is itself compiled for the oldest processor.
[[gnu::constructor(101), gnu::target("arch=x86-64")]] static void RequireProcessorOfBuild() {
  __builtin_cpu_init();
  const char* missing = nullptr;  // The last found is the oldest, and so the best known.
  PGO_REQUIRE_EXTENSION(__AVX512BF16__, "avx512bf16");
  PGO_REQUIRE_EXTENSION(__AVX512VPOPCNTDQ__, "avx512vpopcntdq");
  PGO_REQUIRE_EXTENSION(__AVX512BITALG__, "avx512bitalg");
  PGO_REQUIRE_EXTENSION(__AVX512VNNI__, "avx512vnni");
  PGO_REQUIRE_EXTENSION(__AVX512VBMI2__, "avx512vbmi2");
  PGO_REQUIRE_EXTENSION(__AVX512VBMI__, "avx512vbmi");
  PGO_REQUIRE_EXTENSION(__AVX512IFMA__, "avx512ifma");
  PGO_REQUIRE_EXTENSION(__GFNI__, "gfni");
  PGO_REQUIRE_EXTENSION(__SSE4A__, "sse4a");
  PGO_REQUIRE_EXTENSION(__AVX512CD__, "avx512cd");
  PGO_REQUIRE_EXTENSION(__AVX512DQ__, "avx512dq");
  PGO_REQUIRE_EXTENSION(__AVX512BW__, "avx512bw");
  PGO_REQUIRE_EXTENSION(__AVX512VL__, "avx512vl");
  PGO_REQUIRE_EXTENSION(__AVX512F__, "avx512f");
  PGO_REQUIRE_EXTENSION(__BMI2__, "bmi2");
  PGO_REQUIRE_EXTENSION(__BMI__, "bmi");
  PGO_REQUIRE_EXTENSION(__FMA__, "fma");
  PGO_REQUIRE_EXTENSION(__AVX2__, "avx2");
  PGO_REQUIRE_EXTENSION(__AVX__, "avx");
  PGO_REQUIRE_EXTENSION(__POPCNT__, "popcnt");
  PGO_REQUIRE_EXTENSION(__SSE4_2__, "sse4.2");
  if (missing == nullptr) return;
  dprintf(
      STDERR_FILENO,
      "pgobench: this program was built for a processor with %s, which this one lacks. Build it "
      "on the oldest machine that will run it, or with -DPGOBENCH_NATIVE=OFF\n",
      missing);
  _exit(2);
}

#undef PGO_REQUIRE_EXTENSION
#undef PGO_TEXT_OF

#endif
