#include "sketch/fine/id_key.h"

#include <string>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/status.h"

namespace footfall::fine {
namespace {

constexpr std::string_view kDigits = "000102030405060708090a0b0c0d0e0f";

TEST(IdKeyTest, AKeyGivesTheSamePseudonymsInEveryRelease) {
  const IdKey key = IdKey::Parse(kDigits).value();
  EXPECT_EQ(key.fingerprint(), "90072975131bc367");
  const IdKey::Pseudonym pseudonym = key.PseudonymOf("ann");
  EXPECT_EQ(fmt::format("{:02x}", fmt::join(std::as_bytes(std::span(pseudonym)), "")),
            "71f78c86ba08520212f5ed99446dfdc8");
}

TEST(IdKeyTest, CaseAndWhiteSpaceMakeNoDifference) {
  EXPECT_EQ(IdKey::Parse(" 00010203 04050607\n08090A0B0C0D0E0F\r\n").value().fingerprint(),
            IdKey::Parse(kDigits).value().fingerprint());
}

TEST(IdKeyTest, AnythingElseIsRefusedWithoutBeingShown) {
  const std::string digits(kDigits);
  for (const std::string& text : {std::string(), std::string("\n"), digits.substr(2), digits + "1",
                                  digits + "zz", "key=" + digits, std::string(1026, 'a')}) {
    const absl::Status status = IdKey::Parse(text).status();
    EXPECT_THAT(std::string(Message(status)), testing::StartsWith("expected only 32 to 1024 hex"));
  }
}

}  // namespace
}  // namespace footfall::fine
