#include "tools/demo/traffic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <span>
#include <utility>

#include "sketch/hll/register.h"

namespace footfall::demo {
namespace {

using calendar::Day;

// The standard fixes its engines' numbers, but not those of its distributions.
class Dice {
 public:
  enum Purpose : std::uint8_t { kBusyness, kReturns, kTraits, kSession };

  // The same arguments give the same throws.
  Dice(Purpose purpose, std::uint64_t a, std::uint64_t b = 0, std::uint64_t c = 0)
      : engine_(Seed({purpose, a, b, c})) {}

  // From 0 up to 1.
  double Fraction() { return static_cast<double>(engine_()) / std::minstd_rand::modulus; }
  bool Chance(double chance) { return Fraction() < chance; }
  int Below(int limit) { return static_cast<int>(Fraction() * limit); }

  // The first is the likeliest, and the rest form a long tail.
  template <typename List>
  const auto& Popular(const List& list) {
    const double rank = std::pow(static_cast<double>(std::size(list) + 1), Fraction());
    return list[static_cast<std::size_t>(rank) - 1];
  }

  // An index, by those weights.
  int Weighted(std::span<const int> weights) {
    int rest = Below(std::reduce(weights.begin(), weights.end()));
    int index = 0;
    while (rest >= weights[index]) rest -= weights[index++];
    return index;
  }

 private:
  static std::uint64_t Seed(const std::array<std::uint64_t, 4>& words) {
    return hll::Murmur({reinterpret_cast<const char*>(words.data()), sizeof words});
  }

  std::minstd_rand engine_;
};

struct Country {
  std::string_view code;
  int hours_ahead;  // Of the site's own clock.
};

constexpr Country kCountries[] = {{"GB", 0},  {"US", -6}, {"DE", 1}, {"FR", 1},
                                  {"IN", 5},  {"CA", -5}, {"NL", 1}, {"BR", -3},
                                  {"AU", 10}, {"JP", 9},  {"ES", 1}, {"SE", 1}};

// How many sessions start in each hour of the visitor's own day.
constexpr int kLeisureHours[] = {5,  3,  2,  1,  1,  2,  4,  7,  9,  10, 11, 12,
                                 14, 13, 12, 12, 13, 14, 16, 19, 21, 19, 14, 9};
constexpr int kOfficeHours[] = {2,  1,  1,  1,  1,  2,  3, 7, 15, 22, 24, 22,
                                16, 19, 23, 22, 18, 12, 7, 5, 5,  4,  3,  2};

constexpr std::string_view kDevices[] = {"phone", "desktop", "tablet"};
constexpr int kLeisureDevices[] = {56, 36, 8};
constexpr int kOfficeDevices[] = {14, 83, 3};

constexpr std::string_view kSourcesOfRegulars[] = {"(direct)", "newsletter", "search.example.com"};
constexpr std::string_view kSourceOfSpikes = "news.example.org";

// The people who first came on one day.
struct Cohort {
  std::uint64_t Person(int index) const {
    return (static_cast<std::uint64_t>(day.number()) << 32) + first_person + index;
  }

  Day day;
  int first_person;
  int ordinary;   // The keenest come first.
  int from_news;  // They come after those, and only once.
};

class DayGenerator {
 public:
  DayGenerator(const Site& site, Day start, Day day, int seconds)
      : site_(site), seed_(hll::Murmur(site.name)), start_(start), day_(day), seconds_(seconds) {}

  std::vector<PageView> Generate() && {
    constexpr int kLongestAbsenceDays = 365;
    for (Day first = std::max(start_, day_ - kLongestAbsenceDays); first < day_; ++first)
      AddRegulars(CohortOf(first));
    const Cohort newcomers = CohortOf(day_);
    for (int i = 0; i < newcomers.ordinary + newcomers.from_news; ++i)
      AddSession(newcomers.Person(i), i < newcomers.ordinary ? kNewcomer : kNewsReader);
    std::ranges::stable_sort(views_, std::less(), &PageView::second);
    return std::move(views_);
  }

 private:
  enum Kind : std::uint8_t { kNewcomer, kNewsReader, kRegular };

  // About 1: the day of the week, and some luck.
  double Busyness(Day day) const {
    const std::int64_t weekday = day - Around(day, calendar::Unit::kWeek).first;
    return site_.week[weekday] *
           (0.93 + 0.14 * Dice(Dice::kBusyness, seed_, day.number()).Fraction());
  }

  Cohort CohortOf(Day day) const {
    constexpr double kDaysToHalfOfGrowth = 150;
    constexpr int kDaysBetweenSpikes = 71;
    constexpr std::array kSpike = {2.6, 1.1, 0.4, 0.1};  // Times the usual newcomers, day by day.
    const auto age = static_cast<double>(day - start_);
    const double usual =
        site_.newcomers * (1 + (site_.growth - 1) * age / (age + kDaysToHalfOfGrowth));
    const std::int64_t since_spike = (day - start_ - site_.first_spike) % kDaysBetweenSpikes;
    const bool is_spike = since_spike >= 0 && since_spike < std::ssize(kSpike);
    return {.day = day,
            .first_person = site_.first_person,
            .ordinary = static_cast<int>(usual * Busyness(day)),
            .from_news = is_spike ? static_cast<int>(usual * kSpike[since_spike]) : 0};
  }

  void AddRegulars(const Cohort& cohort) {
    const double keenest = site_.loyalty * Busyness(day_) /
                           std::pow(static_cast<double>(day_ - cohort.day), site_.fading);
    Dice dice(Dice::kReturns, seed_, cohort.day.number(), day_.number());
    for (int i = 0; i < cohort.ordinary; ++i) {
      const double keenness = 1 - static_cast<double>(i) / cohort.ordinary;
      if (dice.Chance(keenest * keenness * keenness * keenness))
        AddSession(cohort.Person(i), kRegular);
    }
  }

  void AddSession(std::uint64_t person, Kind kind) {
    constexpr int kHourSeconds = 3600;
    Dice traits(Dice::kTraits, person);
    const Country& country = traits.Popular(kCountries);
    const int device = traits.Weighted(site_.is_for_work ? kOfficeDevices : kLeisureDevices);

    Dice dice(Dice::kSession, seed_, person, day_.number());
    const int hour = dice.Weighted(site_.is_for_work ? kOfficeHours : kLeisureHours);
    PageView view = {
        .second = (hour - country.hours_ahead + 24) % 24 * kHourSeconds + dice.Below(kHourSeconds),
        .person = person,
        .source = kind == kNewsReader ? kSourceOfSpikes
                  : kind == kRegular  ? dice.Popular(kSourcesOfRegulars)
                                      : dice.Popular(site_.sources),
        .country = country.code,
        .device = kDevices[device]};
    // Regulars get further than others, and people on phones less far.
    const double resolve = (kind == kRegular      ? 1.2
                            : kind == kNewsReader ? 0.4
                                                  : 1) *
                           (view.device == "phone" ? 0.8 : 1);

    std::size_t at = kind == kNewsReader || dice.Chance(site_.deep_links) ? 1 : 0;
    view.page =
        kind == kNewsReader ? site_.stages[at].pages.back() : dice.Popular(site_.stages[at].pages);
    while (view.second < seconds_) {
      views_.push_back(view);
      if (const Stage& stage = site_.stages[at]; !dice.Chance(stage.stays)) {
        if (++at == site_.stages.size() || !dice.Chance(stage.goes_on * resolve)) return;
      }
      view.page = dice.Popular(site_.stages[at].pages);
      view.second += 5 + dice.Below(90);
    }
  }

  const Site& site_;
  const std::uint64_t seed_;
  const Day start_;
  const Day day_;
  const int seconds_;
  std::vector<PageView> views_;
};

}  // namespace

std::vector<PageView> GenerateDay(const Site& site, Day start, Day day, int seconds) {
  return DayGenerator(site, start, day, seconds).Generate();
}

}  // namespace footfall::demo
