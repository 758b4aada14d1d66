// Only for the precompiled headers. fmt 9 exports this function but does not declare that it does,
// so every file that uses spdlog would spend seconds on compiling it again.
#pragma once

#include <fmt/format.h>

#if FMT_VERSION / 10000 == 9
extern template void fmt::detail::vformat_to(fmt::detail::buffer<char>&, fmt::string_view,
                                             fmt::format_args, fmt::detail::locale_ref);
#endif
