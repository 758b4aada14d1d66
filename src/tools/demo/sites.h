// The made-up web sites of the demo.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

namespace footfall::demo {

// A visitor goes through a site's stages in order, and may leave at any of them.
struct Stage {
  std::span<const std::string_view> pages;  // The most popular first.
  double stays = 0;                         // The chance of another page of this stage.
  double goes_on = 0;                       // Otherwise, the chance of the next stage.
};

struct Site {
  std::string series() const { return "uv:{demo}:" + std::string(name); }

  std::string_view name;
  int newcomers;     // On an ordinary day at the start.
  int first_person;  // Each day's newcomers are numbered from here, so sites share some of them.
  double growth;     // How many times as many newcomers there are in the end.
  double loyalty;    // The chance that the keenest newcomer is back the next day.
  double fading;     // That chance falls with the number of days to this power.
  int first_spike;   // The first day on which a news site links to it, counted from the start.
  std::array<double, 7> week;  // How busy each day is, from Monday.
  bool is_for_work;            // Then it is used in office hours, and seldom from a phone.
  double deep_links;           // The share of sessions that start at the second stage.
  std::span<const Stage> stages;
  std::span<const std::string_view> sources;  // Of newcomers, the most common first.
};

std::span<const Site> Sites();

}  // namespace footfall::demo
