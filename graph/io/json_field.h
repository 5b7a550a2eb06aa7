// A value in a JSON file that knows where it stands, so that a fault in it can be named.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "pgobench/graph/io/text.h"

namespace pgo {

// Whether the bytes start as an object does, in JSON or in its binary form, CBOR.
bool LooksLikeJson(std::string_view bytes);

// Every accessor throws an InputError that names file, path and cause. A null member counts as
// absent, and a null list or object as empty, since that is how libraries write them.
class JsonField {
 public:
  // The file must outlive this and every field in it.
  static JsonField Parse(const TextFile& file);

  bool Has(const std::string& key) const;
  JsonField operator[](const std::string& key) const;
  std::vector<JsonField> Elements() const;
  std::vector<std::pair<std::string, JsonField>> Members() const;

  bool Bool() const;
  double Real() const;
  std::uint64_t Id() const;
  const std::string& String() const;
  std::vector<double> Reals(int count) const;

  const std::string& path() const { return path_; }  // Such as "edges[12].information".
  std::string Place() const;
  [[noreturn]] void Fail(std::string_view cause) const;

  // What `make` returns. An InputError from it, which has only a cause, is placed here.
  template <class Make>
  auto Checked(const Make& make) const {
    try {
      return make();
    } catch (const InputError& error) {
      Fail(error.what());
    }
  }

 private:
  JsonField(std::shared_ptr<const nlohmann::json> value, const TextFile* file, std::string path);
  JsonField Child(const nlohmann::json& value, std::string path) const;
  void Expect(bool holds, std::string_view what) const;

  std::shared_ptr<const nlohmann::json> value_;  // Shares the ownership of the whole document.
  const TextFile* file_;
  std::string path_;
};

}  // namespace pgo
