#include "pgobench/graph/io/json_field.h"

#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace pgo {
namespace {

using Json = nlohmann::json;

// RFC 8949's major type 5. No UTF-8 text starts with such a byte.
bool StartsCborMap(std::string_view bytes) {
  return !bytes.empty() && static_cast<unsigned char>(bytes[0]) >> 5 == 5;
}

// The library reads CBOR by recursion, so a damaged file could exhaust the stack.
class CborDepthCheck : public Json::json_sax_t {
 public:
  bool too_deep() const { return depth_ > kDeepest; }

  bool start_object(std::size_t /*size*/) override { return ++depth_ <= kDeepest; }
  bool start_array(std::size_t /*size*/) override { return ++depth_ <= kDeepest; }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return --depth_ >= 0; }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

  static constexpr int kDeepest = 64;

 private:
  int depth_ = 0;
};

Json ParseDocument(const TextFile& file) {
  if (!StartsCborMap(file.text)) return Json::parse(file.text, nullptr, true, true);
  CborDepthCheck check;
  Json::sax_parse(file.text, &check, Json::input_format_t::cbor);
  if (check.too_deep()) {
    throw InputError(
        fmt::format("{}: nested deeper than the limit of {}", file.name, CborDepthCheck::kDeepest));
  }
  return Json::from_cbor(file.text);
}

bool IsUsableNumber(const Json& value) {
  return value.is_number() && std::abs(value.get<double>()) <= kLargestNumber;
}

}  // namespace

bool LooksLikeJson(std::string_view bytes) {
  if (StartsCborMap(bytes)) return true;
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  constexpr std::string_view kBlanks = " \t\r\n";
  std::size_t first = bytes.find_first_not_of(kBlanks);
  while (first != std::string_view::npos && bytes.substr(first).starts_with("//")) {
    first = bytes.find_first_not_of(kBlanks, bytes.find('\n', first));
  }
  return first != std::string_view::npos && bytes[first] == '{';
}

JsonField::JsonField(std::shared_ptr<const Json> value, const TextFile* file, std::string path)
    : value_(std::move(value)), file_(file), path_(std::move(path)) {}

JsonField JsonField::Parse(const TextFile& file) {
  try {
    return {std::make_shared<const Json>(ParseDocument(file)), &file, ""};
  } catch (const Json::exception& error) {
    constexpr std::size_t kLongestCause = 300;    // The library quotes a token of any length.
    const std::string_view cause = error.what();  // Behind the library's code for it, in brackets.
    throw InputError(
        fmt::format("{}: {}", file.name, cause.substr(cause.find("] ") + 2, kLongestCause)));
  }
}

JsonField JsonField::Child(const Json& value, std::string path) const {
  return {{value_, &value}, file_, std::move(path)};
}

bool JsonField::Has(const std::string& key) const {
  Expect(value_->is_object(), "an object");
  const auto member = value_->find(key);
  return member != value_->end() && !member->is_null();
}

JsonField JsonField::operator[](const std::string& key) const {
  if (!Has(key)) Fail(Quoted(key) + " is missing");
  return Child(value_->at(key), path_.empty() ? key : path_ + "." + key);
}

std::vector<JsonField> JsonField::Elements() const {
  Expect(value_->is_array() || value_->is_null(), "a list");
  std::vector<JsonField> elements;
  elements.reserve(value_->size());
  for (const Json& element : *value_) {
    elements.push_back(Child(element, fmt::format("{}[{}]", path_, elements.size())));
  }
  return elements;
}

std::vector<std::pair<std::string, JsonField>> JsonField::Members() const {
  Expect(value_->is_object() || value_->is_null(), "an object");
  std::vector<std::pair<std::string, JsonField>> members;
  for (const auto& [key, value] : value_->items()) {
    members.emplace_back(key, Child(value, path_ + "." + key));
  }
  return members;
}

bool JsonField::Bool() const {
  Expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

double JsonField::Real() const {
  Expect(IsUsableNumber(*value_), fmt::format("a number within the limit of {}", kLargestNumber));
  return value_->get<double>();
}

std::uint64_t JsonField::Id() const {
  const auto id = value_->is_number() ? ToId(value_->dump()) : std::nullopt;
  // A double keeps 53 bits, and a tool that took a key for one has changed it.
  const bool whole = id && (value_->is_number_integer() || *id < std::uint64_t{1} << 53);
  Expect(whole, "a whole number from 0 to 2^64 - 1, with all its digits");
  return id.value_or(0);
}

const std::string& JsonField::String() const {
  Expect(value_->is_string(), "a string");
  return value_->get_ref<const std::string&>();
}

std::vector<double> JsonField::Reals(int count) const {
  Expect(value_->is_array(), "a list");
  if (value_->size() != count) {
    Fail(fmt::format("needs a flat list of {} numbers, but has {}", count, value_->size()));
  }
  std::vector<double> reals;
  reals.reserve(count);
  for (const Json& element : *value_) {
    reals.push_back(IsUsableNumber(element) ? element.get<double>()
                                            : Elements()[reals.size()].Real());
  }
  return reals;
}

std::string JsonField::Place() const {
  return path_.empty() ? file_->name : file_->name + ": " + path_;
}

void JsonField::Fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", Place(), cause));
}

void JsonField::Expect(bool holds, std::string_view what) const {
  if (holds) return;
  const std::string found =
      value_->is_structured()
          ? fmt::format("an {}", value_->type_name())
          : Quoted(value_->dump(-1, ' ', false, Json::error_handler_t::replace));
  Fail(fmt::format("should be {}, not {}", what, found));
}

}  // namespace pgo
