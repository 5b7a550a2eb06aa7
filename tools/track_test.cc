#include <fmt/format.h>
#include <gmock/gmock.h>

#include "pgobench/graph/testing.h"
#include "pgobench/tools/testing.h"

namespace pgo {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class TrackCommand : public ::testing::Test {
 protected:
  // As Google Benchmark writes it, with an aggregate that must not pass for a sample.
  std::string Benchmarks(const std::string& name, const std::vector<double>& times,
                         const std::string& unit = "ms") const {
    std::string entries;
    for (const double time : times) {
      entries += fmt::format(
          R"({{"name": "Solve/<2>", "run_type": "iteration", "real_time": {}, "time_unit": "{}"}},)",
          time, unit);
    }
    return folder_.Write(name, R"({"context": {"host_name": "one"}, "benchmarks": [)" + entries +
                                   R"({"name": "Solve/<2>_cv", "run_name": "Solve/<2>",
        "run_type": "aggregate", "aggregate_name": "cv", "real_time": 0.01, "flops": NaN}]})");
  }

  static test::CommandResult Track(const std::string& base, const std::string& head,
                                   Strings more = {}) {
    more.insert(more.begin(), {"track", base, head});
    return test::RunPgobench(more);
  }

  test::ScratchFolder folder_;
  std::string base_ = Benchmarks("base.json", {10, 10.1, 9.9, 10.05, 9.95});
  std::string slow_ = Benchmarks("slow.json", {11'000, 11'100, 10'900, 11'000}, "us");
};

TEST_F(TrackCommand, ComparesGoogleBenchmarkFiles) {
  const test::CommandResult slower = Track(base_, slow_, {"--summary", folder_ / "summary.md"});
  EXPECT_EQ(slower.status, 1) << slower.err;
  EXPECT_THAT(slower.out, AllOf(HasSubstr("slower +10.0% ["), HasSubstr("Not interleaved")));
  EXPECT_THAT(folder_.Read("summary.md"),
              AllOf(HasSubstr("1 regression"), HasSubstr("| **slower")));
  EXPECT_EQ(Track(slow_, base_).status, 0);
  EXPECT_EQ(Track(base_, base_).status, 0);
  EXPECT_EQ(Track(base_, slow_, {"--gate", "accuracy"}).status, 0);
  EXPECT_EQ(Track(base_, slow_, {"--threshold", "0.2"}).status, 0);

  const std::string aggregates =
      folder_.Write("aggregates.json", R"({"context": {"host_name": "one"},
    "benchmarks": [
      {"name": "m", "run_name": "Solve/<2>", "run_type": "aggregate", "aggregate_name": "mean",
       "repetitions": 9, "real_time": 11, "time_unit": "ms"},
      {"name": "s", "run_name": "Solve/<2>", "run_type": "aggregate", "aggregate_name": "stddev",
       "repetitions": 9, "real_time": 0.1, "time_unit": "ms"}]})");
  EXPECT_EQ(Track(base_, aggregates).status, 1);
}

TEST_F(TrackCommand, InterleavesBenchmarkPrograms) {
  const auto program = [&](const std::string& name, const std::string& file) {
    const std::string path =
        folder_.Write(name, fmt::format("#!/bin/sh\ncp '{}' \"${{2#--benchmark_out=}}\"\n", file));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  };
  const test::CommandResult result =
      Track(program("old", base_), program("new", slow_), {"--benchmark"});
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_THAT(result.out, HasSubstr("8 interleaved rounds"));
}

TEST_F(TrackCommand, KeepsAHistoryAndRefusesToSpoilOne) {
  Track(base_, base_, {"--history", folder_ / "history", "--label", "v1"});
  Track(base_, slow_, {"--history", folder_ / "history", "--label", "<v2>"});
  for (const char* plot : {"history/time.svg", "history/change.svg"}) {
    EXPECT_THAT(folder_.Read(plot), AllOf(HasSubstr(">v1<"), HasSubstr(">&#60;v2&#62;<")));
  }
  const std::string damaged = folder_.Read("history/history.jsonl") + "<<<<<<< ours\n";
  folder_.Write("history/history.jsonl", damaged);
  EXPECT_THAT(Track(base_, base_, {"--history", folder_ / "history"}).err,
              HasSubstr("history.jsonl:3"));
  EXPECT_EQ(folder_.Read("history/history.jsonl"), damaged);
}

TEST_F(TrackCommand, ComparesBuildsSolversAndSavedRuns) {
  const Strings work = {
      "--graph", "generator:manhattan:poses=200", "--gate", "accuracy", "--rounds", "2"};
  const auto with = [&](Strings more) {
    more.insert(more.end(), work.begin(), work.end());
    return more;
  };
  const std::string build = test::BuiltProgram();
  const std::string saved = folder_ / "saved.json";
  const test::CommandResult same = Track(build, build, with({"--solver", "lm", "--save", saved}));
  EXPECT_EQ(same.status, 0) << same.err;
  EXPECT_THAT(same.out, AllOf(HasSubstr("No regression"), HasSubstr("2 interleaved rounds")));
  EXPECT_EQ(Track(saved, "lm", work).status, 0);

  const std::string cut_short = "lm:max_iterations=0";
  EXPECT_THAT(Track(saved, cut_short, with({"--json"})).out, HasSubstr(R"("quantity":"cost")"));
  EXPECT_THAT(Track("lm", "external:command=false", work).out, HasSubstr("failures 0 to 1"));
  for (const std::string& solver : {std::string("lm"), cut_short}) {
    test::RunPgobench({"compare", work[1], "--solver", solver, "--out", folder_ / solver});
  }
  EXPECT_EQ(Track(folder_ / "lm", folder_ / cut_short, {"--gate", "accuracy"}).status, 1);
}

TEST_F(TrackCommand, BadInputIsNoVerdict) {
  for (const std::string& head :
       {folder_ / "missing.json", folder_.Write("cut.json", "{\"bench"),
        folder_.Write("none.json", R"({"benchmarks": []})"), folder_.Write("list.json", "[1]"),
        folder_.path().string(), std::string("/bin/false"), std::string("lm")}) {
    const test::CommandResult result = Track(base_, head);
    EXPECT_EQ(result.status, 2) << head << ": " << result.err;
    EXPECT_EQ(result.out, "");
  }
}

TEST_F(TrackCommand, AnUnfinishedRunOnEitherSideHasNoVerdict) {
  const std::string config = folder_.Write("study.json", R"({"seeds": 30, "solvers": ["lm"],
      "scenarios": [{"generator": "ring", "poses": 20}], "metrics": ["ate"]})");
  const std::string whole = folder_ / "whole";
  const std::string part = folder_ / "part";
  ASSERT_EQ(test::RunPgobench({"run", config, "--out", whole}).status, 0);
  ASSERT_EQ(test::RunPgobench({"run", config, "--out", part, "--shard", "1/30"}).status, 0);
  for (const auto& [base, head] : {std::pair(whole, part), {part, whole}, {part, part}}) {
    const test::CommandResult result = Track(base, head, {"--gate", "accuracy"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.out, AllOf(HasSubstr("No verdict"), HasSubstr("29 of its trials")));
  }
  const std::string saved = folder_ / "saved.json";
  EXPECT_EQ(Track(whole, part, {"--gate", "accuracy", "--allow-missing", "--save", saved}).status,
            0);
  EXPECT_EQ(Track(saved, whole, {"--gate", "accuracy"}).status, 2);
}

}  // namespace
}  // namespace pgo
