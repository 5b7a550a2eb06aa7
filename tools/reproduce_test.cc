#include <map>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "pgobench/graph/testing.h"
#include "pgobench/harness/reproduce/study.h"
#include "pgobench/tools/testing.h"

namespace pgo {
namespace {

class ReproduceCommand : public testing::Test {
 protected:
  test::CommandResult Reproduce(Strings words) const {
    words.insert(words.begin(), {"env", "PGOBENCH_OFFLINE=1", "XDG_CACHE_HOME=" + folder_ / "cache",
                                 test::BuiltProgram(), "reproduce", "--out", folder_ / "run"});
    return test::RunProgram(words);
  }

  // Exact rings, whose ATE is 0, beside noisy ones and a dataset that is not to be had.
  std::string OwnStudy(const std::string& checks) const {
    folder_.Write("config.json", R"({
      "scenarios": [{"generator": "ring", "poses": 60, "actual_noise": [0, 1],
                     "quick": {"actual_noise": 0}}, {"dataset": "rim"}],
      "seeds": 4, "solvers": ["lm"], "metrics": ["ate", "success"]})");
    return folder_.Write("values.json", R"({
      "config": "config.json", "source": "A paper", "value": "ate",
      "where": {"scenario": "ring"}, "checks": [{"title": "T", "checks": [)" +
                                            checks + "]}]}");
  }

  static Strings Verdicts(const test::CommandResult& result) {
    const nlohmann::json report = nlohmann::json::parse(result.out);
    Strings verdicts;
    for (const auto& cell : report["studies"][0]["cells"]) verdicts.push_back(cell["verdict"]);
    return verdicts;
  }

  test::ScratchFolder folder_;
};

TEST_F(ReproduceCommand, EveryCellOfTheArticlesTableMatches) {
  const auto result = Reproduce({"garage", "--json"});
  ASSERT_EQ(result.status, 0) << result.err << result.out;
  const nlohmann::json report = nlohmann::json::parse(result.out);
  std::map<std::string, int> matches;  // By tolerance.
  for (const auto& cell : report["studies"][0]["cells"]) {
    EXPECT_EQ(cell["verdict"], "ok") << cell;
    ++matches[cell["tolerance"]];
  }
  EXPECT_EQ(matches["±0.002"], 66);
  EXPECT_EQ(matches["±0.01"], 44 + 66 + 6);  // The weights, and the ATE of the starts.
  EXPECT_EQ(matches["exact"], 16);
}

TEST_F(ReproduceCommand, EachRuleCanPassAndCanMiss) {
  const auto result = Reproduce({"--json", OwnStudy(R"(
    {"where": {"actual_noise": 0}, "checks": [
      {"published": 0.1, "tolerance": 0.1}, {"published": 0.11, "tolerance": 0.1},
      {"published": 2, "tolerance": "100%"}, {"published": 2, "tolerance": "99%"},
      {"published": "0.01", "tolerance": "digit"}, {"published": "0.010", "tolerance": "digit"},
      {"value": "success", "tolerance": "sampling", "columns": [{}, {}, {}],
       "published": ["60%", null, "40%"]},
      {"at_most": {"where": {"actual_noise": 1}, "factor": 0.01}},
      {"at_least": {"where": {"actual_noise": 1}}},
      {"at_least": -1, "at_most": 1}, {"at_least": -2, "at_most": -1}]})")});
  EXPECT_EQ(result.status, 1) << result.err;
  EXPECT_THAT(Verdicts(result), testing::ElementsAre("ok", "MISS", "ok", "MISS", "ok", "MISS", "ok",
                                                     "MISS", "ok", "MISS", "ok", "MISS"));
}

TEST_F(ReproduceCommand, WhatIsExplainedUnjudgedOrUnavailableIsShownAndPasses) {
  if (test::DataFile("se-sync/rim.g2o")) GTEST_SKIP() << "needs rim to be absent";
  const std::string study = OwnStudy(R"(
    {"published": 9, "tolerance": 1, "checks": [
      {"where": {"actual_noise": 0}, "explanation": "Their ring is larger.",
       "ours": 0, "ours_tolerance": 1e-6, "quick": {"guide": true}},
      {"guide": true},
      {"where": {"scenario": "rim"}},
      {"where": {"actual_noise": 1}, "at_most": 9}]})");
  EXPECT_THAT(Verdicts(Reproduce({study, "--json"})),
              testing::ElementsAre("differs", "guide", "not run", "ok"));
  EXPECT_THAT(Verdicts(Reproduce({study, "--json", "--quick"})),
              testing::ElementsAre("guide", "guide", "not run", "not run"));
  const auto result = Reproduce({study, "--max-seeds", "2"});
  EXPECT_EQ(result.status, 0);
  for (const std::string& text : {result.out, folder_.Read("run/published.md")}) {
    for (const char* part : {"Their ring is larger.", "A paper", "fetch rim", "--max-seeds 2"}) {
      EXPECT_THAT(text, testing::HasSubstr(part));
    }
  }
}

TEST_F(ReproduceCommand, AnExplanationExcusesOnlyItsPinnedValue) {
  const auto result = Reproduce({"--json", OwnStudy(R"(
    {"where": {"actual_noise": 0}, "value": "success", "at_most": 0.5, "explanation": "Luck.",
     "checks": [{"ours": "99.5%"}, {"ours": "98%"}, {"ours": 0.9, "ours_tolerance": 0.1}, {}]})")});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(Verdicts(result), testing::ElementsAre("differs", "MISS", "differs", "MISS"));
}

TEST_F(ReproduceCommand, AVerdictNeedsTheTrialsOfItsClaim) {
  const std::string study = OwnStudy(R"(
    {"where": {"actual_noise": 0}, "at_most": 9},
    {"where": {"actual_noise": [0, 1]}, "at_most": 9},
    {"where": {"actual_noise": 0}, "at_least": {"factor": -1, "where": {"actual_noise": [0, 1]}}})");
  EXPECT_THAT(Verdicts(Reproduce({study, "--json"})), testing::Each("ok"));
  EXPECT_THAT(Verdicts(Reproduce({study, "--json", "--quick"})),
              testing::ElementsAre("ok", "partial", "partial"));
  EXPECT_THAT(Verdicts(Reproduce({study, "--json", "--max-seeds", "3"})), testing::Each("partial"));
  EXPECT_THAT(Reproduce({study, "--quick"}).out, testing::HasSubstr("4 of 8"));
}

TEST_F(ReproduceCommand, RefusesWrongValuesBeforeAnyTrial) {
  for (const auto& [check, cause] :
       {std::pair{R"({"published": 1, "tolerence": 1})", "'tolerance'"},
        {R"({"published": 1})", "give a tolerance"},
        {R"({"published": 1.50, "tolerance": "digit"})", "as a string"},
        {R"({"published": "many", "tolerance": 1})", "expected a number"},
        {R"({"published": 1, "tolerance": "sampling"})", "no confidence interval"},
        {R"({"at_most": 1, "value": "rpe"})", "metric of the config"},
        {R"({"at_most": 1, "where": {"solver": "ml"}})", "'lm'"},
        {R"({"at_most": 1, "where": {"dataset": "rim"}})", "no trial"},
        {R"({"guide": true, "columns": [{}], "published": [1, 2]})", "2 entries for 1"}}) {
    const auto result = Reproduce({OwnStudy(check)});
    EXPECT_EQ(result.status, 2) << check;
    EXPECT_THAT(result.err, testing::HasSubstr("values.json: line 3"));
    EXPECT_THAT(result.err, testing::HasSubstr(cause));
  }
  EXPECT_THAT(Reproduce({"garag"}).err, testing::HasSubstr("did you mean 'garage'"));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "run"));
}

class ShippedStudy : public ReproduceCommand, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Every, ShippedStudy, testing::ValuesIn(ShippedStudies()),
                         [](const auto& study) { return study.param; });

TEST_P(ShippedStudy, QuickFormHasNoMiss) {
  const auto result = Reproduce({GetParam(), "--quick", "--json"});
  ASSERT_EQ(result.status, 0) << result.err << folder_.Read("run/published.md");
  const nlohmann::json report = nlohmann::json::parse(result.out);
  int holding = 0;
  for (const auto& cell : report["studies"][0]["cells"]) {
    holding += cell["holds"] == true;
    // The quick forms are chosen so that their few trials agree with the whole.
    EXPECT_FALSE(cell["verdict"] == "partial" && cell["holds"] == false && cell["pinned"].is_null())
        << cell;
  }
  if (!test::DataFile("se-sync") && std::ranges::count(Verdicts(result), "not run") > 0) {
    GTEST_SKIP() << "some cells need PGOBENCH_DATA";
  }
  EXPECT_GT(holding, 0);
}

}  // namespace
}  // namespace pgo
