#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "support/paths.h"
#include "support/temp_directory.h"

namespace footfall {

// Expects the lines between the markers in `doc`, a path from the top of the repository, to be
// `expected`, which ends in a newline. With FOOTFALL_UPDATE_DOCS=1 it makes them so.
inline void ExpectGeneratedSection(std::string_view doc, std::string_view expected) {
  constexpr std::string_view kOpening = "<!-- generated -->\n";
  constexpr std::string_view kClosing = "<!-- /generated -->";

  const std::filesystem::path path = test::SourcePath(doc);
  std::string text = ReadFile(path);
  const std::size_t opening = text.find(kOpening);
  const std::size_t closing = text.find(kClosing, opening);
  ASSERT_NE(closing, std::string::npos) << path << " needs the lines\n" << kOpening << kClosing;
  const std::size_t start = opening + kOpening.size();

  // NOLINTNEXTLINE(concurrency-mt-unsafe): no test changes the environment from another thread.
  const char* update = std::getenv("FOOTFALL_UPDATE_DOCS");
  if (update != nullptr && std::string_view(update) == "1") {
    WriteFile(path, text.replace(start, closing - start, expected));
    return;
  }
  EXPECT_EQ(text.substr(start, closing - start), std::string(expected))
      << doc << " is out of date. Run this test with FOOTFALL_UPDATE_DOCS=1 to rewrite it.";
}

}  // namespace footfall
