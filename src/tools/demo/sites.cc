#include "tools/demo/sites.h"

namespace footfall::demo {
namespace {

// clang-format off
constexpr std::string_view kHome[] = {"/"};

constexpr std::string_view kProducts[] = {
    "/product/trail-shoes", "/product/rain-jacket", "/product/day-pack", "/product/wool-socks",
    "/product/head-torch", "/product/water-bottle", "/product/two-person-tent",
    "/product/sleeping-bag", "/product/camp-stove", "/product/walking-poles", "/product/sun-hat",
    "/product/compass"};
constexpr std::string_view kCart[] = {"/cart"};
constexpr std::string_view kCheckout[] = {"/checkout"};
constexpr Stage kShopStages[] = {
    {kHome, 0.05, 0.6}, {kProducts, 0.45, 0.27}, {kCart, 0.1, 0.5}, {kCheckout}};
constexpr std::string_view kShopSources[] = {
    "search.example.com", "(direct)", "social.example.net", "ads.example.com", "blog.example.com",
    "video.example.net", "reviews.example.org", "forum.example.org"};

constexpr std::string_view kPosts[] = {
    "/posts/ten-walks-by-train", "/posts/how-to-pack-light", "/posts/choosing-boots",
    "/posts/a-first-night-outdoors", "/posts/reading-a-map", "/posts/cooking-on-one-flame",
    "/posts/walking-in-winter", "/posts/mending-a-tent", "/posts/the-coast-in-five-days",
    "/posts/walking-with-children"};
constexpr std::string_view kSubscription[] = {"/subscribe", "/about"};
constexpr Stage kBlogStages[] = {{kHome, 0.05, 0.7}, {kPosts, 0.25, 0.06}, {kSubscription}};
constexpr std::string_view kBlogSources[] = {
    "search.example.com", "social.example.net", "(direct)", "forum.example.org",
    "feeds.example.net", "video.example.net"};

constexpr std::string_view kGuides[] = {
    "/guide/quick-start", "/guide/install", "/guide/authentication", "/guide/webhooks",
    "/guide/testing", "/guide/upgrading"};
constexpr std::string_view kReference[] = {
    "/api/orders", "/api/products", "/api/customers", "/api/errors", "/api/refunds", "/api/limits"};
constexpr Stage kDocsStages[] = {{kHome, 0.05, 0.8}, {kGuides, 0.35, 0.45}, {kReference, 0.5}};
constexpr std::string_view kDocsSources[] = {
    "search.example.com", "code.example.org", "(direct)", "forum.example.org", "app.example.com"};

constexpr std::string_view kWorkPages[] = {"/inbox", "/orders", "/stock", "/reports", "/customers"};
constexpr std::string_view kSettingsPages[] = {"/settings", "/settings/team", "/settings/billing"};
constexpr Stage kAppStages[] = {{kHome, 0, 0.9}, {kWorkPages, 0.6, 0.1}, {kSettingsPages, 0.2}};
constexpr std::string_view kAppSources[] = {
    "(direct)", "mail.example.com", "search.example.com", "docs.example.com"};

constexpr Site kSites[] = {
    {.name = "shop", .newcomers = 1000, .first_person = 0, .growth = 2.5, .loyalty = 0.45,
     .fading = 0.75, .first_spike = 33, .week = {1, 0.94, 0.92, 0.96, 1.04, 1.25, 1.35},
     .is_for_work = false, .deep_links = 0.25, .stages = kShopStages, .sources = kShopSources},
    {.name = "blog", .newcomers = 700, .first_person = 800, .growth = 1.6, .loyalty = 0.3,
     .fading = 0.8, .first_spike = 40, .week = {1.1, 1.2, 1.1, 1, 0.9, 0.75, 0.85},
     .is_for_work = false, .deep_links = 0.75, .stages = kBlogStages, .sources = kBlogSources},
    {.name = "docs", .newcomers = 200, .first_person = 20'000, .growth = 2, .loyalty = 0.7,
     .fading = 0.6, .first_spike = 58, .week = {1.1, 1.2, 1.2, 1.15, 0.95, 0.35, 0.3},
     .is_for_work = true, .deep_links = 0.6, .stages = kDocsStages, .sources = kDocsSources},
    {.name = "app", .newcomers = 40, .first_person = 20'000, .growth = 3, .loyalty = 1.6,
     .fading = 0.25, .first_spike = 58, .week = {1.15, 1.15, 1.1, 1.1, 1, 0.25, 0.2},
     .is_for_work = true, .deep_links = 0.3, .stages = kAppStages, .sources = kAppSources},
};
// clang-format on

}  // namespace

std::span<const Site> Sites() { return kSites; }

}  // namespace footfall::demo
