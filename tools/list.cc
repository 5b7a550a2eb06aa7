#include <algorithm>

#include <fmt/format.h>

#include "pgobench/tools/command.h"
#include "pgobench/tools/inventory.h"

namespace pgo {
namespace {

// A section's name keeps the section, and any other name the items that have it.
std::vector<InventorySection> NarrowInventory(std::vector<InventorySection> sections,
                                              const std::string& name) {
  Strings valid;
  for (InventorySection& section : sections) {
    valid.push_back(section.name);
    for (const InventoryItem& item : section.items) valid.push_back(item.name);
    if (section.name == name) continue;
    std::erase_if(section.items, [&](const InventoryItem& item) { return item.name != name; });
  }
  if (std::ranges::count(valid, name) == 0)
    throw InputError(UnknownName("kind or name", name, valid));
  std::erase_if(sections, [](const InventorySection& section) { return section.items.empty(); });
  return sections;
}

void PrintOptionsInFull(const InventoryItem& item) {
  if (!item.start.empty()) fmt::print("    Starts from {}.\n", item.start);
  for (const OptionSpec& option : item.options) {
    const std::string allowed = AllowedValues(option);
    fmt::print("    {}={}{}\n        {}\n", option.name, ToString(option.default_value),
               allowed.empty() ? "" : "  (" + allowed + ")", option.help);
  }
}

void PrintOptionsInBrief(const InventoryItem& item, std::size_t indent) {
  constexpr std::size_t kLineWidth = 100;
  std::string line;
  for (const OptionSpec& option : item.options) {
    const std::string word = option.name + "=" + ToString(option.default_value);
    if (!line.empty() && indent + line.size() + word.size() > kLineWidth) {
      fmt::print("{:{}}{}\n", "", indent, std::exchange(line, ""));
    }
    line += " " + word;
  }
  if (!line.empty()) fmt::print("{:{}}{}\n", "", indent, line);
}

int ListPartsCommand(const Options& options, const Registry& registry) {
  if (options.Bool("schema") || options.Bool("reference")) {
    fmt::print("{}", options.Bool("schema") ? ConfigSchema(registry) : ReferencePage(registry));
    return kExitDone;
  }
  const std::string& name = options.String("NAME");
  const auto sections =
      name.empty() ? Inventory(registry) : NarrowInventory(Inventory(registry), name);
  if (options.Bool("json")) {
    fmt::print("{}", InventoryJson(sections));
    return kExitDone;
  }
  for (const InventorySection& section : sections) {
    fmt::print("{}{}\n", &section == &sections.front() ? "" : "\n", section.name);
    std::size_t width = 0;
    for (const InventoryItem& item : section.items) width = std::max(width, item.name.size());
    for (const InventoryItem& item : section.items) {
      fmt::print("  {:{}}  {}\n", item.name, width, item.help);
      if (item.name == name) {
        PrintOptionsInFull(item);
      } else {
        PrintOptionsInBrief(item, width + 5);
      }
    }
  }
  return kExitDone;
}

}  // namespace

void AddListCommand(Commands& commands) {
  commands.Add({"list",
                "List the solvers, starts, generators, faults, policies, metrics and experiments",
                {{"NAME", "", "One of those kinds, or one part to describe in full"},
                 {"json", false, "Print one JSON object"},
                 {"schema", false, "Print the JSON Schema of configs"},
                 {"reference", false, "Print the reference page, as Markdown"}},
                {},
                ListPartsCommand});
}

}  // namespace pgo
