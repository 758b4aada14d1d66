#include <sstream>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tools/client/endpoint.h"
#include "tools/import/progress.h"

namespace footfall::importer {
namespace {

using testing::HasSubstr;

TEST(EndpointTest, TakesEachPartOfAUri) {
  Endpoint endpoint;
  ASSERT_TRUE(endpoint.SetUri("rediss://ann:p@ss%2F:1@[::1]:7000/3").ok());
  EXPECT_TRUE(endpoint.tls);
  EXPECT_EQ(endpoint.user, "ann");
  EXPECT_EQ(endpoint.password, "p@ss/:1");
  EXPECT_EQ(endpoint.Name(), "[::1]:7000");
  EXPECT_EQ(endpoint.database, 3);

  ASSERT_TRUE(endpoint.SetUri("redis://sesame@uv.example/").ok());
  EXPECT_EQ(endpoint.user, "");
  EXPECT_EQ(endpoint.password, "sesame");
  EXPECT_EQ(endpoint.Name(), "uv.example:7000");
}

TEST(EndpointTest, RefusesABadUriWithoutShowingThePassword) {
  for (const char* uri : {"http://:sesame@h", "redis://ann:sesame", "redis://:sesame%4@h",
                          "redis://:sesame@h:65536", "redis://:sesame@h/-1"}) {
    const std::string message(Message(Endpoint().SetUri(uri)));
    EXPECT_THAT(message, HasSubstr("-u has a bad")) << uri;
    EXPECT_THAT(message, testing::Not(HasSubstr("sesame")));
  }
}

TEST(ProgressTest, DrawsABarAndErasesIt) {
  std::ostringstream terminal;
  Progress(&terminal, 6'000'000).Advance(2'000'000);
  EXPECT_EQ(terminal.str(), "\r\x1b[K[##########                    ]  33%  2 MB read\r\x1b[K");
}

}  // namespace
}  // namespace footfall::importer
