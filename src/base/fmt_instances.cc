// Clang mangles this function's name differently from GCC, so it cannot use the one in libfmt.
#include "base/fmt_instances.h"

#if FMT_VERSION / 10000 == 9
template void fmt::detail::vformat_to(fmt::detail::buffer<char>&, fmt::string_view,
                                      fmt::format_args, fmt::detail::locale_ref);
#endif
