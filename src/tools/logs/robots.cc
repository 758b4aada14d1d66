#include "tools/logs/robots.h"

#include <re2/re2.h>

#include <algorithm>
#include <deque>

#include "tools/logs/url.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

constexpr std::string_view kRobotPatterns[] = {
#include "uap_robots.inc"
    // An address at which to complain.
    R"(https?://|www\.|\w@[\w-]+\.[a-z]{2,}|\(compatible; ?[\w.-]*\)$)",
    // What the program is for.
    R"(bot\b|crawl|spider|scrap|fetch|feed|rss|subscriber|monitor|uptime|check|probe|scan\b)",
    R"(scanner|validat|preview|archiv|health|synthetic|lighthouse|inspect|imageproxy|discovery)",
    R"(headless|phantomjs|selenium|puppeteer|playwright|google-|-google|googleother|\(via )",
    // Libraries and tools.
    R"(curl|wget|python|^java|perl\b|^ruby|php|^go-http|okhttp|axios|^node|undici|^dart|library)",
    R"(http.?client|http.?request|postman|insomnia|httpie|powershell|^dalvik|^apache|^git/)",
    R"(prometheus|zabbix|nagios|datadog|newrelic|site24x7|zgrab|nmap|nikto|nuclei|cloudfront)",
    // A bare name, or a name and a version. A browser says what it runs on.
    R"(^[\w.!-]+(/[\w.-]*)?$)",
};

// Phones, browsers and apps whose names have a robot's in them.
constexpr char kPeoplePattern[] =
    R"(cubot|\bsilk[/-]|sogou(mobilebrowser|mse|search)|daum(apps|device)|yahoo(mobile|japan|app))"
    R"(|yjapp\S* \S+|jp\.co\.yahoo\S*|channel/\S+|playstation\S*|\bM bot\b|\bbot\d+ build)";

RE2::Options RobotOptions() {
  constexpr std::int64_t kMemoryBytes = 32 << 20;
  RE2::Options options(RE2::Latin1);
  options.set_case_sensitive(false);
  options.set_never_capture(true);
  options.set_log_errors(false);
  options.set_max_mem(kMemoryBytes);
  return options;
}

std::string JoinedRobotPatterns() {
  std::string all;
  for (std::string_view pattern : kRobotPatterns) {
    if (!TakeWord(pattern, "^.*?")) TakeWord(pattern, "^.*");
    all += fmt::format("{}(?:{})", all.empty() ? "" : "|", pattern);
  }
  return all;
}

}  // namespace

struct Robots::Expressions {
  std::deque<RE2> all;
};

absl::Status CheckRobotPattern(const std::string& pattern) {
  const RE2 expression(pattern, RobotOptions());
  if (!expression.ok()) {
    return Error("{} is not a regular expression ({})", Quoted(pattern), expression.error());
  }
  if (RE2::PartialMatch("", expression) && RE2::PartialMatch("\x01", expression)) {
    return Error("{} matches every user agent", Quoted(pattern));
  }
  return absl::OkStatus();
}

Robots::Robots(std::span<const std::string> patterns) : patterns_(patterns) {}

Robots::~Robots() = default;

bool Robots::Has(std::string_view agent) {
  constexpr std::size_t kVerdicts = 1 << 14;
  if (MeansNothing(agent)) return true;
  if (verdicts_.empty()) verdicts_.resize(kVerdicts);
  const std::uint64_t hash = hash_(agent);
  std::uint64_t& verdict = verdicts_[(hash >> 1) % kVerdicts];
  if (verdict >> 1 != hash >> 1) verdict = (hash >> 1 << 1) | (Match(agent) ? 1 : 0);
  return (verdict & 1) != 0;
}

bool Robots::Match(std::string_view agent) {
  static const RE2 robots(JoinedRobotPatterns(), RobotOptions());
  static const RE2 people(kPeoplePattern, RobotOptions());
  if (!added_) {
    added_ = std::make_unique<Expressions>();
    for (const std::string& pattern : patterns_) added_->all.emplace_back(pattern, RobotOptions());
  }
  std::string space;
  // IIS writes its spaces as +, and CloudFront as %20.
  std::string text(agent.find(' ') == agent.npos ? PercentDecoded(agent, space) : agent);
  const auto matches = [&](const RE2& expression) { return RE2::PartialMatch(text, expression); };
  if (std::ranges::any_of(added_->all, matches)) return true;
  if (!matches(robots)) return false;
  return RE2::GlobalReplace(&text, people, "( )") == 0 || matches(robots);
}

}  // namespace footfall::importer
