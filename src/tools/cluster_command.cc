#include "tools/cluster_command.h"

#include <algorithm>
#include <csignal>
#include <string>
#include <vector>

#include "base/text.h"
#include "tools/cluster/actions.h"
#include "tools/connection_flags.h"
#include "tools/flags.h"

namespace footfall::cli {
namespace {

enum class Need { kNone, kOptional, kRequired };

struct ClusterAction {
  std::string_view name;
  Need group;
  Need nodes;
  Need slots;
  cluster_tool::Action* run;
  std::string_view syntax;
  std::string_view help;
};

constexpr ClusterAction kClusterActions[] = {
    {"show", Need::kNone, Need::kNone, Need::kNone, cluster_tool::Show, "",
     "Shows the groups, and fails if anything is wrong. The default."},
    {"create", Need::kRequired, Need::kRequired, Need::kNone, cluster_tool::Create, "GROUP NODE...",
     "Turns a running primary, and its replicas, into a cluster."},
    {"move", Need::kRequired, Need::kOptional, Need::kOptional, cluster_tool::MoveSlots,
     "GROUP [NODE...]", "Moves slots to a group, which is added if its nodes are given."},
    {"cancel", Need::kNone, Need::kNone, Need::kNone, cluster_tool::Cancel, "",
     "Gives a move up, as Ctrl-C does."},
    {"nodes", Need::kRequired, Need::kRequired, Need::kNone, cluster_tool::SetNodes,
     "GROUP NODE...", "Sets a group's nodes, to add or remove a replica."},
    {"remove", Need::kRequired, Need::kNone, Need::kNone, cluster_tool::Remove, "GROUP",
     "Removes a group that has no slots."},
    {"claim", Need::kRequired, Need::kNone, Need::kRequired, cluster_tool::Claim, "GROUP --slots S",
     "Repairs: gives slots to a group without moving any key."},
    {"purge", Need::kRequired, Need::kNone, Need::kNone, cluster_tool::Purge, "GROUP",
     "Repairs: drops a group's keys of other groups' slots."},
};

constexpr ValueFlag<cluster_tool::Options> kClusterFlags[] = {
    {"--slots", "SLOTS", "Such as 0-99,200. Default for move: enough for an even share.",
     [](cluster_tool::Options& o, Text v) { return Store(o.slots, cluster::ParseSlotSet(v)); }},
};

volatile std::sig_atomic_t is_cluster_interrupted = 0;

std::string ListClusterActions() {
  std::string text = "Actions:\n";
  for (const ClusterAction& action : kClusterActions)
    text +=
        fmt::format("  {:<28}{}\n", fmt::format("{} {}", action.name, action.syntax), action.help);
  return text +
         "\nA NODE is an address such as 10.0.0.5:6379, and the first is the primary. The "
         "connection\n"
         "flags name any node of the cluster, and the login for all. Each action is safe to run "
         "again.";
}

bool Fits(Need need, bool is_given) {
  return need == Need::kOptional || is_given == (need == Need::kRequired);
}

}  // namespace

absl::Status RunClusterCommand(std::span<const char* const> argv, std::ostream& out) {
  constexpr std::size_t kHelpColumn = 30;
  constexpr char kAdvice[] = "see footfall cluster --help";
  cluster_tool::Options options{.is_interrupted = &is_cluster_interrupted};
  std::string name = "show";
  importer::Endpoint login;
  CLI::App app("Shows a cluster, makes one of a running server, and moves slots while it serves.",
               "footfall cluster");
  app.get_formatter()->column_width(kHelpColumn);
  app.footer(ListClusterActions());
  app.set_help_flag("--help", "Print this help.");
  app.add_option("ACTION", name)->option_text(" ");
  app.add_option("GROUP", options.group)->option_text(" ");
  app.add_option("NODE", options.nodes)->option_text(" ");
  DeclareValueFlags(app, kClusterFlags, "Options");
  app.add_flag("--allow-untagged", options.allow_untagged,
               "For create: go on although some series have no hash tag.");
  DeclareConnectionFlags(app, login);
  if (auto outcome = ParseFlags(app, argv, out, kAdvice)) return *outcome;
  FOOTFALL_RETURN_IF_ERROR(ApplyValueFlags(app, kClusterFlags, options));
  FOOTFALL_RETURN_IF_ERROR(ApplyConnectionFlags(app, login));

  const auto* action = std::ranges::find(kClusterActions, name, &ClusterAction::name);
  if (action == std::end(kClusterActions))
    return Error("{} is not an action; {}", Quoted(name), kAdvice);
  if (!Fits(action->group, !options.group.empty()) ||
      !Fits(action->nodes, !options.nodes.empty()) ||
      !Fits(action->slots, options.slots.has_value())) {
    return Error("expected footfall cluster {} {}; {}", action->name, action->syntax, kAdvice);
  }

  std::signal(SIGPIPE, SIG_IGN);
  if (action->run == cluster_tool::MoveSlots) {
    std::signal(SIGINT, [](int) {
      is_cluster_interrupted = 1;
      std::signal(SIGINT, SIG_DFL);
    });
  }
  cluster_tool::Nodes nodes(login);
  return action->run(nodes, options, out);
}

}  // namespace footfall::cli
