#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/glob.h"
#include "base/numbers.h"
#include "base/text.h"
#include "data/keyspace/slot.h"
#include "data/reports/top.h"
#include "data/series/policy_text.h"
#include "server/acl/key_rights.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/lines.h"
#include "server/commands/series/other_groups.h"
#include "server/commands/series/reading.h"
#include "server/dispatch/errors.h"
#include "server/dispatch/long_read.h"

namespace footfall::commands {
namespace {

using series::TopLines;

struct TopQuestion {
  std::string_view glob;
  std::string_view period;
  ReadOptions options;
  std::int64_t now_ms;
  std::shared_ptr<const series::PolicyList> policies;
};

// `words` are the glob and those after it.
std::optional<TopQuestion> ReadTopQuestion(Call& call, resp::Arguments words, std::int64_t now_ms) {
  if (GlobIsTooComplex(words[0])) return Refuse(call, kGlobTooComplex);
  absl::StatusOr<ReadOptions> options = ReadOptions::Parse(words.subspan(2), {.ranking = true});
  if (!Accept(call, options.status())) return std::nullopt;
  return TopQuestion{words[0], words[1], *std::move(options), now_ms,
                     call.services().catalogue.policies().Get()};
}

// Gives the error, if there is one.
std::optional<std::string> RankHere(Call& call, const acl::User& user, const TopQuestion& question,
                                    const series::TopSeries::Scope& scope, TopLines& lines) {
  const series::Reader reader = ReaderFor(call, user, question.now_ms);
  series::TopSeries top(reader, question.policies, question.glob, question.period, question.now_ms);
  const absl::Status found = top.FindCandidates(scope);
  if (absl::IsUnavailable(found)) return std::string(kBusy);
  if (!found.ok()) return fmt::format("ERR {}", Message(found));
  const std::optional<series::Failure> failure = top.Rank(RankingFor(question.options), lines);
  return failure ? std::optional(ErrorFor(*failure)) : std::nullopt;
}

// An answer to PEER TOP is the slots, an error or nil, whether the lines are in doubt, and those.
constexpr std::size_t kPartsOfTopAnswer = 4;

std::optional<TopLines> ParseTopLines(const remote::Reply& answer) {
  TopLines top{.is_in_doubt = answer.elements[2].text != "0"};
  for (const remote::Reply& line : answer.elements[3].elements) {
    if (line.elements.size() != 4) return std::nullopt;
    const std::optional<std::int64_t> visitors = ParseInteger(line.elements[1].text);
    if (!visitors) return std::nullopt;
    top.lines.push_back({line.elements[0].text, static_cast<std::uint64_t>(*visitors),
                         ParseInteger(line.elements[2].text), line.elements[3].text != "ok"});
  }
  return top;
}

// A series is in one group, so the top of the groups' tops is the true one. False if it has
// replied, or has to wait.
bool AskForTops(Call& call, const TopQuestion& question, std::vector<TopLines>& tops) {
  // Ranking no shard checks the period, so that a wrong one waits for no group.
  TopLines none;
  if (const auto error = RankHere(call, *call.session().user, question, {.shards = 0}, none)) {
    call.reply().Error(*error);
    return false;
  }
  gathering::Words command = {"PEER", "TOP", acl::DescribeKeyRights(*call.session().user),
                              std::to_string(question.now_ms),
                              series::DigestOf(question.policies->all())};
  command.insert(command.end(), call.args().begin() + 1, call.args().end());
  const auto inquiries = call.gathering()->AskEveryGroup(command);
  if (!inquiries) return false;
  for (gathering::Inquiry* inquiry : *inquiries) {
    const remote::Reply& answer = *inquiry->Answer();
    std::optional<TopLines> top =
        answer.elements.size() == kPartsOfTopAnswer ? ParseTopLines(answer) : std::nullopt;
    if (!top) {
      call.gathering()->NoteMalformedAnswer(inquiry->source());
      return false;
    }
    if (const std::string& error = answer.elements[1].text; !error.empty()) {
      call.reply().Error(error);
      return false;
    }
    tops.push_back(*std::move(top));
  }
  return true;
}

// What is to be ranked on this node. The other groups' tops are added to `tops`.
std::optional<series::TopSeries::Scope> ReadScope(Call& call, const TopQuestion& question,
                                                  std::vector<TopLines>& tops) {
  // A glob that starts with a whole hash tag matches series of only one slot.
  const std::string_view start = question.glob.substr(0, question.glob.find_first_of("*?[\\"));
  if (!keyspace::HashTagOf(start).empty()) {
    if (!CheckReadsHere(call, keyspace::SlotOf(start))) return std::nullopt;
    return {{keyspace::OnlyShard(keyspace::PlaceOfSeries(start).shard)}};
  }
  if (call.gathering() != nullptr) {
    if (!AskForTops(call, question, tops)) return std::nullopt;
    return {{keyspace::kAllShards, call.gathering()->ReadAllHere()}};
  }
  if (call.layout().map().groups().size() <= 1) return {{keyspace::kAllShards}};
  return Refuse(call,
                fmt::format("CROSSSLOT In a transaction or a script, the glob {} needs a hash "
                            "tag before its first wildcard, as in uv:{{news}}:page:*",
                            Quoted(question.glob)));
}

}  // namespace

void UvTop(Call& call) {
  const auto question = ReadTopQuestion(call, call.args().subspan(1), call.now_ms());
  std::vector<TopLines> tops;
  const auto scope = question ? ReadScope(call, *question, tops) : std::nullopt;
  if (!question || !scope) return;
  if (const auto error =
          RankHere(call, *call.session().user, *question, *scope, tops.emplace_back()))
    return call.reply().Error(*error);
  ReplyWithLines(call, JoinTops(std::move(tops), RankingFor(question->options)));
}

void PeerTop(Call& call) {
  const std::shared_ptr<const acl::User> user = ReadAskingUser(call);
  const std::optional<std::int64_t> now_ms = user ? ReadAskedTime(call) : std::nullopt;
  const auto question =
      now_ms ? ReadTopQuestion(call, call.args().subspan(5), *now_ms) : std::nullopt;
  const cluster::SlotSet* slots = question ? ReadOwnSlots(call) : nullptr;
  if (!question || slots == nullptr ||
      !CheckSamePolicies(call, series::DigestOf(question->policies->all())))
    return;
  TopLines top;
  const auto error = RankHere(call, *user, *question, {keyspace::kAllShards, slots}, top);
  if (error == kBusy) return call.reply().Error(kBusy);

  resp::Writer& reply = call.reply();
  reply.Array(kPartsOfTopAnswer);
  reply.Bulk(cluster::PrintSlotSet(*slots));
  error ? reply.Bulk(*error) : reply.Null();
  reply.Integer(top.is_in_doubt ? 1 : 0);
  WriteLines(reply, top.lines);
  CheckAnswerFits(call);
}

}  // namespace footfall::commands
