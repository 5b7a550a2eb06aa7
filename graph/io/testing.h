// Support for the tests of reading.
#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include "pgobench/graph/io/pose_text.h"
#include "pgobench/graph/io/read_graph.h"

namespace pgo {

// From "key=value,key=value".
inline Options Reading(const std::string& values) {
  Options options(ReadOptionSpecs());
  if (values.empty()) return options;
  for (const auto& [key, value] : ParseSpec("read:" + values).values) options.Parse(key, value);
  return options;
}

inline LoadedGraph Parsed(const std::string& text, const std::string& options = "",
                          Cost cost = Cost::kDecoupled) {
  return ParseGraph({{"my.g2o", text}}, Reading(options), cost);
}

template <class Read>
std::string RefusalOf(const Read& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string GraphRefusal(const std::string& text, const std::string& options = "") {
  return RefusalOf([&] { Parsed(text, options); });
}

inline std::string Spelled(const Pose& pose, Spelling spelling = Spelling::kQuaternion) {
  std::string text;
  AppendPose(pose, spelling, &text);
  return text;
}

inline std::string Spelled(const Information& information) {
  std::string text;
  AppendReals(information.upper(), &text);
  return text;
}

inline std::string PlanarEdge(PoseId from, PoseId to) {
  return fmt::format("EDGE_SE2 {} {} 1 0 0.1 4 0 0 4 0 9\n", from, to);
}

inline std::vector<bool> Trusted(const PoseGraph& graph) {
  std::vector<bool> trusted;
  for (const Edge& edge : graph.edges) trusted.push_back(edge.trusted);
  return trusted;
}

}  // namespace pgo
