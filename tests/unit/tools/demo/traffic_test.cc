#include "tools/demo/traffic.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

namespace footfall::demo {
namespace {

using People = std::set<std::uint64_t>;

constexpr calendar::Day kOpening(2026, 1, 5);  // A Monday.
constexpr int kWholeDay = 86'400;

std::vector<PageView> ViewsOn(std::string_view site, int age, int seconds = kWholeDay) {
  return GenerateDay(*std::ranges::find(Sites(), site, &Site::name), kOpening, kOpening + age,
                     seconds);
}

People PeopleOn(std::string_view site, int age, std::string_view page_prefix = "") {
  People people;
  for (const PageView& view : ViewsOn(site, age)) {
    if (view.page.starts_with(page_prefix)) people.insert(view.person);
  }
  return people;
}

std::size_t InBoth(const People& a, const People& b) {
  return std::ranges::count_if(a, [&](std::uint64_t person) { return b.contains(person); });
}

TEST(DemoTrafficTest, IsTheSameEachTimeAndInOrderWithinItsDay) {
  constexpr int kShortDay = 23 * 3600;
  for (const Site& site : Sites()) {
    const std::vector<PageView> views = ViewsOn(site.name, 3, kShortDay);
    ASSERT_FALSE(views.empty());
    EXPECT_TRUE(views == ViewsOn(site.name, 3, kShortDay));
    EXPECT_TRUE(std::ranges::is_sorted(views, std::less(), &PageView::second));
    EXPECT_GE(views.front().second, 0);
    EXPECT_LT(views.back().second, kShortDay);
  }
}

TEST(DemoTrafficTest, PeopleComeBackEverLessOftenAndEachDayHasNewOnes) {
  const People first = PeopleOn("shop", 0);
  const People second = PeopleOn("shop", 1);
  EXPECT_LT(InBoth(first, second), second.size() / 4);
  EXPECT_GT(InBoth(first, second), 2 * InBoth(first, PeopleOn("shop", 7)));
  EXPECT_GT(InBoth(first, PeopleOn("shop", 7)), InBoth(first, PeopleOn("shop", 49)));
  EXPECT_GT(InBoth(first, PeopleOn("shop", 49)), 0);
}

TEST(DemoTrafficTest, PeopleKeepTheirCountryAndDevice) {
  std::map<std::uint64_t, std::pair<std::string_view, std::string_view>> traits;
  for (const int age : {0, 1}) {
    for (const PageView& view : ViewsOn("app", age)) {
      const std::pair now(view.country, view.device);
      EXPECT_EQ(traits.emplace(view.person, now).first->second, now);
    }
  }
}

TEST(DemoTrafficTest, EachStepOfTheShopsFunnelLosesPeople) {
  People before = PeopleOn("shop", 10, "/product/");
  for (const char* page : {"/cart", "/checkout"}) {
    People step = PeopleOn("shop", 10, page);
    EXPECT_TRUE(std::ranges::includes(before, step)) << page;
    EXPECT_GT(step.size(), before.size() / 10) << page;
    EXPECT_LT(step.size(), before.size() * 2 / 3) << page;
    before = std::move(step);
  }
}

TEST(DemoTrafficTest, HasRhythmsGrowthAndASpike) {
  EXPECT_GT(PeopleOn("docs", 9).size(), 2 * PeopleOn("docs", 13).size());
  EXPECT_GT(PeopleOn("shop", 91).size(), PeopleOn("shop", 7).size() * 3 / 2);
  EXPECT_GT(PeopleOn("blog", 40).size(), 2 * PeopleOn("blog", 47).size());

  std::map<int, int> by_hour;
  for (const PageView& view : ViewsOn("shop", 2)) ++by_hour[view.second / 3600];
  EXPECT_GT(by_hour[19], 2 * by_hour[4]);
}

}  // namespace
}  // namespace footfall::demo
