#include "pgobench/graph/io/text.h"

#include <bit>
#include <cstdlib>
#include <random>
#include <sstream>

#include <gmock/gmock.h>

namespace pgo {
namespace {

std::string RandomText(std::mt19937& bits, std::string_view alphabet, std::size_t size) {
  std::string text;
  while (text.size() < size) text += alphabet[bits() % alphabet.size()];
  return text;
}

TEST(LineReader, SplitsLinesOfEveryLengthAsAStreamDoes) {
  std::mt19937 bits(1);
  for (int trial = 0; trial < 900; ++trial) {
    const std::string alphabet = std::string(1 + trial % 3 * 60, 'x') + " \t\xe9";
    const TextFile file{"t", RandomText(bits, alphabet, trial / 3) + "\n"};
    std::vector<std::string> expected, found;
    std::istringstream stream(file.text);
    for (std::string word; stream >> word;) expected.push_back(word);
    LineReader line(file);
    line.Next();
    for (int k = 0; k < line.size(); ++k) found.emplace_back(line[k]);
    ASSERT_EQ(found, expected) << file.text;
  }
}

TEST(LineReader, ReadsDecimalsToTheSameBitsAsStrtod) {
  std::mt19937 bits(2);
  for (int trial = 0; trial < 20000; ++trial) {
    std::string number = RandomText(bits, "00123456789", 1 + bits() % 18);
    if (bits() % 8 > 0) number.insert(bits() % (number.size() + 1), ".");
    if (bits() % 2 > 0) number.insert(0, "-");
    if (bits() % 8 == 0) number += "e-3";
    const TextFile file{"t", number};
    LineReader line(file);
    line.Next();
    ASSERT_EQ(std::bit_cast<std::uint64_t>(line.Real(0)),
              std::bit_cast<std::uint64_t>(std::strtod(number.c_str(), nullptr)))
        << number;
  }
}

TEST(LineReader, RefusesWhatOnlyStartsAsANumber) {
  const TextFile file{"t", "- . -. 1.2.3 1x 1.5x --1 1-"};
  LineReader line(file);
  line.Next();
  ASSERT_EQ(line.size(), 8);
  for (int k = 0; k < line.size(); ++k) EXPECT_THROW(line.Real(k), InputError) << line[k];
}

}  // namespace
}  // namespace pgo
