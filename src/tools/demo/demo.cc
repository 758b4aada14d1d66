#include "tools/demo/demo.h"

#include <cerrno>
#include <cstdint>
#include <list>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include "base/text.h"
#include "tools/demo/feed.h"
#include "tools/demo/ownership.h"
#include "tools/export/server.h"

namespace footfall::demo {
namespace {

using importer::Client;

// In a cluster, this also takes the client to the node that has the demo's slot.
absl::Status Greet(const Options& options, Client& client) {
  const auto reply = client.Call({"UV.INFO", Sites().front().series()});
  const std::string server = client.endpoint().Name();
  const int port = options.server.port;
  if (!reply.ok()) {
    const bool is_absent =
        Message(reply.status()).ends_with(std::generic_category().message(ECONNREFUSED));
    if (!is_absent || server != options.server.Name()) return reply.status();
    return Error("no server is at {}; start one in another terminal: {}{} --http-port 8080", server,
                 options.program,
                 port == importer::Endpoint().port ? "" : fmt::format(" --port {}", port));
  }
  if (!reply->is_error) return absl::OkStatus();
  if (reply->text.starts_with("ERR unknown command")) {
    return Error(
        "{0} is not a Footfall server; start one with {1} --port {2} --http-port 8080, and give "
        "the demo -p {2}",
        server, options.program, port == 6380 ? 6381 : 6380);
  }
  if (reply->text.starts_with("NOAUTH"))
    return Error("{} needs a password; give it with -a, or in REDISCLI_AUTH", server);
  return Error("{} refused UV.INFO: {}", server, reply->text);
}

std::string DescribeDashboard(Client& client) {
  const auto reply = client.Call({"CONFIG", "GET", "http-port"});
  if (!reply.ok() || reply->is_error)
    return "The dashboard is on the server's http-port, if that is set.";
  importer::Endpoint page = client.endpoint();
  if (!page.SetPort(reply->Field("http-port")).ok())
    return "The dashboard is off. To turn it on, start the server again with --http-port 8080.";
  if (!page.server_name.empty()) page.host = page.server_name;
  return fmt::format("Dashboard: {}://{}/{}", page.tls ? "https" : "http", page.Name(),
                     page.database == 0 ? "" : fmt::format("?db={}", page.database));
}

// The feeds of all the sites, until the server gives trouble.
class Attempt {
 public:
  Attempt(const Options& options, const Clock& clock, std::ostream& out)
      : options_(options), clock_(clock), out_(out), client_(options.server) {}

  absl::Status Open() {
    FOOTFALL_RETURN_IF_ERROR(Greet(options_, client_));
    FOOTFALL_RETURN_IF_ERROR(Claim(client_));
    const std::int64_t now_ms = clock_.NowMillis();
    for (const Site& site : Sites()) {
      const auto info = exporter::Ask(client_, {"UV.INFO", site.series()});
      if (!info.ok()) return info.status();
      Feed& feed = feeds_.emplace_back(site, client_.endpoint(), options_.id_key, out_);
      FOOTFALL_RETURN_IF_ERROR(feed.Open(*info, options_.days, now_ms));
    }
    return absl::OkStatus();
  }

  absl::Status Fill() {
    FOOTFALL_RETURN_IF_ERROR(Open());
    const std::string dashboard = DescribeDashboard(client_);
    out_ << "Filling " << client_.endpoint().Name() << " with generated traffic:\n" << std::flush;
    for (Feed& feed : feeds_) {
      FOOTFALL_RETURN_IF_ERROR(feed.CatchUp(clock_.NowMillis()));
      out_ << fmt::format("  {:<14} {:>8} views added\n", feed.series(), feed.views_sent())
           << std::flush;
    }
    out_ << dashboard << "\nTo remove this data, run the same command with --remove.\n";
    return absl::OkStatus();
  }

  absl::Status CatchUp() {
    for (Feed& feed : feeds_) FOOTFALL_RETURN_IF_ERROR(feed.CatchUp(clock_.NowMillis()));
    return absl::OkStatus();
  }

  // Returns the trouble.
  absl::Status KeepUp() {
    client_.Disconnect();
    while (true) {
      out_.flush();
      std::this_thread::sleep_for(options_.tick);
      FOOTFALL_RETURN_IF_ERROR(CatchUp());
    }
  }

 private:
  const Options& options_;
  const Clock& clock_;
  std::ostream& out_;
  Client client_;
  std::list<Feed> feeds_;
};

// Waits for as long as it takes to catch up again, and then returns the next trouble.
absl::Status Resume(const Options& options, const Clock& clock, std::ostream& out,
                    const absl::Status& trouble) {
  out << Message(trouble) << "; trying again\n" << std::flush;
  std::string said(Message(trouble));
  while (true) {
    std::this_thread::sleep_for(options.tick);
    Attempt attempt(options, clock, out);
    absl::Status status = attempt.Open();
    if (status.ok()) status = attempt.CatchUp();
    if (status.ok()) {
      out << "Live again.\n";
      return attempt.KeepUp();
    }
    if (std::exchange(said, Message(status)) != Message(status)) out << said << '\n' << std::flush;
  }
}

}  // namespace

absl::Status Run(const Options& options, const Clock& clock, std::ostream& out) {
  if (options.remove) {
    Client client(options.server);
    FOOTFALL_RETURN_IF_ERROR(Greet(options, client));
    return Remove(client, out);
  }
  Attempt first(options, clock, out);
  FOOTFALL_RETURN_IF_ERROR(first.Fill());
  if (options.fill_only) return absl::OkStatus();
  out << "Visitors keep coming until you press Ctrl-C.\n";
  absl::Status trouble = first.KeepUp();
  while (absl::IsUnavailable(trouble)) trouble = Resume(options, clock, out, trouble);
  return trouble;
}

}  // namespace footfall::demo
