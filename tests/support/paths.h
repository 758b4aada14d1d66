#pragma once

#include <string>
#include <string_view>

namespace footfall::test {

// Of a file in the repository, such as "docs/guide.md".
std::string SourcePath(std::string_view name);

// Of the `footfall` that was built with these tests.
std::string ProgramPath();

}  // namespace footfall::test
