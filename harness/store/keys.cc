#include "pgobench/harness/store/keys.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <tuple>

#include "pgobench/harness/catalogue/catalogue.h"
#include "pgobench/harness/checksum.h"
#include "pgobench/harness/registry.h"

namespace pgo {
namespace {

// As SourceChecksum::words has them.
std::string SpacedWords(std::string text) {
  for (char& c : text) {
    if (!std::isalnum(static_cast<unsigned char>(c)) && c != '-' && c != '_') c = ' ';
  }
  return " " + text + " ";
}

bool NamesAny(const std::string& words, const Strings& names) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return words.find(SpacedWords(name)) != std::string::npos;
  });
}

Strings SolversAndStarts(const SolverRegistry& registry) {
  Strings names = registry.solvers.Names();
  for (const Start& start : registry.starts) names.push_back(start.name);
  return names;
}

// The code that a solve can reach.
class ReachableCode {
 public:
  ReachableCode(const Registry& registry, const std::vector<SourceChecksum>& sources) {
    // Every trial may need the outlier-free optimum.
    std::string shared_words = " least-squares ";
    for (const SourceChecksum& source : sources) {
      if (source.add) {
        SolverRegistry own;
        source.add(own);
        files_.push_back(
            {SolversAndStarts(own), std::string(source.checksum), std::string(source.words)});
      } else {
        shared_.emplace_back(source.checksum);
        shared_words += source.words;
      }
    }
    const Strings built_in = SolversAndStarts(BuiltInSolvers());
    for (const std::string& name : SolversAndStarts(registry)) {
      if (std::ranges::count(built_in, name) == 0) outside_.push_back(name);
    }
    TakeNamed(shared_words, &files_, &shared_);
    shared_ = {ChecksumOfWords(shared_)};
  }

  // Checksums, for a solve whose specs are in this text.
  Strings Of(const std::string& specs) const {
    const std::string words = SpacedWords(specs);
    Strings checksums = shared_;
    std::vector<MethodFile> files = files_;
    TakeNamed(words, &files, &checksums);
    if (NamesAny(words, outside_)) checksums.push_back(ProgramChecksum());
    return checksums;
  }

 private:
  struct MethodFile {
    Strings names;  // Of what it registers.
    std::string checksum;
    std::string words;
  };

  // Takes the files that the words name, and those that they name in turn.
  static void TakeNamed(std::string words, std::vector<MethodFile>* files, Strings* checksums) {
    const auto named = [&](const MethodFile& file) { return NamesAny(words, file.names); };
    for (auto file = std::ranges::find_if(*files, named); file != files->end();
         file = std::ranges::find_if(*files, named)) {
      checksums->push_back(file->checksum);
      words += file->words;
      files->erase(file);
    }
  }

  Strings shared_;
  std::vector<MethodFile> files_;
  Strings outside_;
};

// Empty for a spec of one of the library's own parts.
template <class Part>
std::string OutsideVersion(const PartList<Part>& built_in, const std::string& spec) {
  return spec.empty() || built_in.Find(ParseSpec(spec).name) ? "" : ProgramChecksum();
}

// What a solver says of its own version, and of that of each solver that its options name.
std::string OwnVersions(const Registry& registry, const std::string& spec) {
  const Spec parsed = ParseSpec(spec);
  if (!registry.solvers.Find(parsed.name)) return "";
  const auto [solver, options] = registry.solvers.Configure(spec);
  std::string versions = solver->version ? solver->version(options) : "";
  for (const auto& [key, value] : parsed.values) {
    try {
      versions += OwnVersions(registry, value);
    } catch (const InputError&) {
      continue;  // The value only looks like a solver's spec.
    }
  }
  return versions;
}

}  // namespace

void AssignKeys(const Registry& registry, Experiment* experiment,
                const std::vector<SourceChecksum>& sources) {
  const Registry built_in = BuiltInRegistry();
  std::map<std::tuple<Strings, std::string, std::string>, Strings> read_files;
  for (Block& block : experiment->blocks) {
    const ScenarioSpec& spec = block.spec;
    const auto [files, is_new] = read_files.try_emplace({spec.files, spec.truth, spec.labels});
    if (is_new) files->second = InputChecksums(spec);
    block.checksums = files->second;
    if (!spec.dataset.empty()) block.checksums.push_back(DatasetChecksum(GetDataset(spec.dataset)));
    block.key = ChecksumOfWords({ChecksumOfWords(block.checksums),
                                 std::to_string(spec.files.size()), spec.generator, spec.reading,
                                 spec.outliers, OutsideVersion(built_in.generators, spec.generator),
                                 OutsideVersion(built_in.policies, spec.outliers)});
    // What a scenario does not use stays out of its key, which is then that of earlier releases.
    if (!spec.labels.empty()) block.key = ChecksumOfWords({block.key, "labels"});
    for (const std::string& fault : SplitFaults(spec.faults)) {
      block.key = ChecksumOfWords({block.key, fault, OutsideVersion(built_in.faults, fault)});
    }
  }

  const ReachableCode code(registry, sources);
  for (Method& method : experiment->methods) {
    const MethodSpec& spec = method.spec;
    const auto [solver, options] = registry.solvers.Configure(spec.solver);
    const std::string start = spec.init.empty() ? solver->DefaultStart(options) : spec.init;
    method.key = ChecksumOfWords({spec.solver, spec.init, spec.cost, std::to_string(spec.threads),
                                  std::to_string(spec.repeats), OwnVersions(registry, spec.solver),
                                  OwnVersions(registry, start),
                                  ChecksumOfWords(code.Of(spec.solver + " " + start))});
    if (spec.doubt_odometry) method.key = ChecksumOfWords({method.key, "doubt_odometry"});
  }

  for (MetricColumn& metric : experiment->metrics) {
    metric.key = metric.spec + OutsideVersion(built_in.metrics, metric.spec);
  }
}

Strings InputChecksums(const ScenarioSpec& scenario) {
  Strings checksums;
  for (const std::string& file : scenario.files) checksums.push_back(ChecksumOfFile(file));
  for (const std::string& file : {scenario.truth, scenario.labels}) {
    if (!file.empty()) checksums.push_back(ChecksumOfFile(file));
  }
  return checksums;
}

const std::string& ProgramChecksum() {
  static const std::string checksum = ChecksumOfFile("/proc/self/exe");
  return checksum;
}

}  // namespace pgo
