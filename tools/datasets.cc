// `datasets`: the catalogue, and downloads ahead of time.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "pgobench/harness/catalogue/dataset_files.h"
#include "pgobench/harness/tables/format.h"
#include "pgobench/tools/command.h"

namespace pgo {
namespace {

using DatasetList = std::vector<const Dataset*>;

void PrintDatasetTable(const DatasetList& datasets) {
  TextTable table{
      .headings = {"name", "kind", "group", "truth", "labels", "on disk", "poses", "edges"},
      .label_columns = 6};
  for (const Dataset* dataset : datasets) {
    table.rows.push_back({{dataset->name},
                          {dataset->kind},
                          {dataset->group},
                          {dataset->truth_format.empty() ? "-" : "yes"},
                          {dataset->labels_format.empty() ? "-" : "yes"},
                          {IsDatasetPresent(*dataset) ? "yes" : "-"},
                          {std::to_string(dataset->poses)},
                          {std::to_string(dataset->edges)}});
  }
  table.notes = {"`datasets list NAME` shows the credit, licence and files of one.",
                 "Files that are not under PGOBENCH_DATA are downloaded, when first used, to " +
                     DatasetCacheFolder().string()};
  fmt::print("{}", FormatTerminal(table));
}

void PrintDatasetDetails(const Dataset& dataset) {
  fmt::print("{}: {}, {}, {} poses, {} edges\n", dataset.name, dataset.kind, dataset.group,
             dataset.poses, dataset.edges);
  const auto line = [](const char* key, const std::string& value) {
    if (!value.empty()) fmt::print("  {:<9}{}\n", key, value);
  };
  line("credit", dataset.credit);
  line("note", dataset.note);
  line("repairs", dataset.repairs);
  line("truth", dataset.truth_format);
  line("labels", dataset.labels_format);
  for (const DatasetFile& file : AllFiles(dataset)) {
    line("file", file.path + (IsFilePresent(file) ? " (on disk)" : " (not on disk)"));
    for (const std::string& fact : {file.url, file.checksum, "licence: " + file.licence}) {
      line("", fact);
    }
  }
}

void PrintDatasetsJson(const DatasetList& datasets) {
  nlohmann::json all = nlohmann::json::array();
  for (const Dataset* dataset : datasets) {
    nlohmann::json files;
    for (const DatasetFile& file : AllFiles(*dataset)) {
      files.push_back({{"path", file.path},
                       {"url", file.url},
                       {"checksum", file.checksum},
                       {"licence", file.licence}});
    }
    all.push_back({{"name", dataset->name},
                   {"kind", dataset->kind},
                   {"group", dataset->group},
                   {"poses", dataset->poses},
                   {"edges", dataset->edges},
                   {"credit", dataset->credit},
                   {"note", dataset->note},
                   {"repairs", dataset->repairs},
                   {"truth", !dataset->truth_format.empty()},
                   {"labels", !dataset->labels_format.empty()},
                   {"present", IsDatasetPresent(*dataset)},
                   {"files", files}});
  }
  fmt::print("{}\n", nlohmann::json({{"datasets", all}}).dump(2));
}

// One that fails does not keep the others back.
int FetchAndVerify(const DatasetList& datasets, bool quiet) {
  int status = kExitDone;
  for (const Dataset* dataset : datasets) {
    try {
      for (const DatasetFile& file : AllFiles(*dataset)) ObtainFile(file);
      if (!quiet) fmt::print("{}: on disk and verified\n", dataset->name);
    } catch (const InputError& error) {
      fmt::print(stderr, "{}: {}\n", dataset->name, error.what());
      status = kExitFailed;
    }
  }
  return status;
}

int RunDatasets(const Options& options, const Registry& /*registry*/) {
  DatasetList datasets;
  for (const std::string& name : options.List("NAME")) datasets.push_back(&GetDataset(name));
  const bool named = !datasets.empty();
  if (!named) {
    for (const Dataset& dataset : Datasets()) datasets.push_back(&dataset);
  }
  const bool fetch = options.String("ACTION") == "fetch";
  const int status = fetch ? FetchAndVerify(datasets, options.Bool("json")) : kExitDone;
  if (options.Bool("json")) {
    PrintDatasetsJson(datasets);
  } else if (!fetch && named) {
    for (const Dataset* dataset : datasets) PrintDatasetDetails(*dataset);
  } else if (!fetch) {
    PrintDatasetTable(datasets);
  }
  return status;
}

}  // namespace

void AddDatasetsCommand(Commands& commands) {
  commands.Add({"datasets",
                "List the public benchmark graphs, or download and verify them",
                {{.name = "ACTION",
                  .default_value = std::string("list"),
                  .help = "What to do",
                  .choices = {"list", "fetch"}},
                 {"NAME", Strings(), "Datasets; by default, all"},
                 {"json", false, "Print one JSON object"}},
                {},
                RunDatasets});
}

}  // namespace pgo
