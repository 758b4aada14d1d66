#include "server/commands/series/other_groups.h"

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/numbers.h"
#include "base/sha1.h"
#include "data/series/policy_text.h"
#include "data/transfer/sent_share.h"
#include "server/acl/key_rights.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/reading.h"
#include "server/dispatch/errors.h"
#include "server/dispatch/long_read.h"
#include "server/dispatch/routing.h"

namespace footfall::commands {
namespace {

using gathering::Inquiry;
using series::Query;
using series::ShareQuestion;

constexpr std::size_t kRightsArgument = 2;
constexpr std::size_t kTimeArgument = 3;
constexpr std::size_t kPoliciesArgument = 4;
constexpr std::size_t kPrecisionArgument = 5;

gathering::Words WordsOfFilter(const rows::Filter& filter) {
  gathering::Words words;
  for (const rows::Condition& condition : filter) {
    const std::string dimension(condition.dimension);
    for (const std::string_view value : condition.values)
      words.insert(words.end(), {"WHERE", dimension, std::string(value)});
    for (const std::string_view glob : condition.globs)
      words.insert(words.end(), {"LIKE", dimension, std::string(glob)});
  }
  return words;
}

class OtherGroups : public series::Elsewhere {
 public:
  explicit OtherGroups(Call& call) : call_(call), gathering_(*call.gathering()) {}

  bool Has(std::string_view series) override {
    return !gathering_.ReadsHere(keyspace::SlotOf(series));
  }

  std::optional<std::vector<series::Share>> Read(const Query& query, const series::Period& period,
                                                 series::Reader::Detail detail) override {
    const std::string question = ShareQuestion{period, detail}.Encode();
    if (!HasAnswers(query, question)) return std::nullopt;
    std::vector<series::Share> shares;
    for (Inquiry* inquiry : inquiries_) {
      std::optional<series::Share> share = series::DecodeShare(inquiry->AnswerTo(question)->text);
      if (!share) {
        gathering_.NoteMalformedAnswer(inquiry->source());
        return std::nullopt;
      }
      shares.push_back(*std::move(share));
    }
    return shares;
  }

  std::optional<bool> MayReadRollUps(const Query& query, const series::Period& period) override {
    const std::string question = ShareQuestion{period}.Encode();
    if (!HasAnswers(query, question)) return std::nullopt;
    return std::ranges::any_of(
        inquiries_, [&](Inquiry* inquiry) { return inquiry->AnswerTo(question)->text != "0"; });
  }

 private:
  bool HasAnswers(const Query& query, const std::string& question) {
    if (query_ != &query) Divide(query);
    bool has_all = !gathering_.setback();
    for (Inquiry* inquiry : inquiries_) has_all &= inquiry->AnswerTo(question) != nullptr;
    return has_all;
  }

  // Each node gets one command, for all its series.
  void Divide(const Query& query) {
    struct Part {
      gathering::Source source;
      std::vector<Query::Subject> series;
    };
    std::map<std::string, Part> parts;  // By address.
    for (const Query::Subject& subject : query.series) {
      if (!Has(subject.name)) continue;
      if (const auto source = gathering_.SourceOf(keyspace::SlotOf(subject.name))) {
        parts.try_emplace(source->node.ToString(), Part{*source})
            .first->second.series.push_back(subject);
      }
    }
    query_ = &query;
    inquiries_.clear();
    for (const auto& [address, part] : parts)
      inquiries_.push_back(&gathering_.Inquire(part.source, CommandFor(query, part.series)));
  }

  gathering::Words CommandFor(const Query& query, std::span<const Query::Subject> series) const {
    gathering::Words words = {"PEER",
                              "READ",
                              acl::DescribeKeyRights(*call_.session().user),
                              std::to_string(call_.now_ms()),
                              DigestOf(series),
                              query.wants_fine() ? "high" : "standard",
                              std::to_string(series.size())};
    for (const Query::Subject& subject : series) words.emplace_back(subject.name);
    const gathering::Words filter = WordsOfFilter(query.filter);
    words.push_back(std::to_string(filter.size()));
    words.insert(words.end(), filter.begin(), filter.end());
    return words;
  }

  Call& call_;
  gathering::Gathering& gathering_;
  const Query* query_ = nullptr;  // The one that the inquiries are about.
  std::vector<Inquiry*> inquiries_;
};

// A count, and that many words.
std::optional<resp::Arguments> TakeCountedWords(resp::Arguments& words) {
  const std::int64_t count = words.empty() ? -1 : ParseInteger(words.front()).value_or(-1);
  if (count < 0 || count >= std::ssize(words)) return std::nullopt;
  const resp::Arguments taken = words.subspan(1, count);
  words = words.subspan(count + 1);
  return taken;
}

// It leaves the questions in `words`.
std::optional<Query> ReadAskedQuery(Call& call, std::int64_t now_ms, resp::Arguments& words) {
  const std::optional<resp::Arguments> names = TakeCountedWords(words);
  const std::optional<resp::Arguments> filter = TakeCountedWords(words);
  if (!names || names->empty() || !filter) return Refuse(call, kSyntaxError);
  for (const std::string_view name : *names) {
    if (!CheckReadsHere(call, keyspace::SlotOf(name))) return std::nullopt;
  }
  // Series that the other node's policies let be read together may not be under this one's.
  absl::StatusOr<Query> query = Query::Parse(*names, "today", call.worker().policies, now_ms);
  if (!CheckSamePolicies(call, query.ok() ? DigestOf(query->series) : "") ||
      !Accept(call, query.status()))
    return std::nullopt;
  absl::StatusOr<ReadOptions> options = ReadOptions::Parse(*filter, {.filters = true});
  if (!Accept(call, options.status())) return std::nullopt;
  query->filter = std::move(options->filter);
  for (const std::string_view name : *names)
    ReaderFor(call).BuildDirectory(keyspace::PlaceOfSeries(name).shard);
  return *std::move(query);
}

// It replaces what has been written of an answer.
void RefuseInstead(Call& call, std::string_view error) {
  call.reply().Clear();
  call.reply().Error(error);
}

}  // namespace

std::unique_ptr<series::Elsewhere> SeriesOfOtherGroups(Call& call) {
  return std::make_unique<OtherGroups>(call);
}

std::string DigestOf(std::span<const Query::Subject> series) {
  std::map<const series::Policy*, std::string> lines;
  std::string text;
  for (const Query::Subject& subject : series) {
    std::string& line = lines[subject.policy];
    if (line.empty()) line = series::PolicyLine(*subject.policy) + '\n';
    text += line;
  }
  return Sha1Hex(text);
}

std::shared_ptr<const acl::User> ReadAskingUser(Call& call) {
  if (call.gathering() == nullptr) {
    call.reply().Error(kNotACluster);
    return nullptr;
  }
  const auto user = acl::UserWithKeyRights(call.arg(kRightsArgument));
  return Accept(call, user.status()) ? *user : nullptr;
}

std::optional<std::int64_t> ReadAskedTime(Call& call) {
  constexpr std::int64_t kMostSkewMs = 3'600'000;
  const std::optional<std::int64_t> time_ms = ReadInteger(call, call.arg(kTimeArgument));
  if (time_ms && (*time_ms < call.now_ms() - kMostSkewMs || *time_ms > call.now_ms() + kMostSkewMs))
    return Refuse(call, "CLUSTERDOWN the clocks of the two nodes are over an hour apart");
  return time_ms;
}

bool CheckSamePolicies(Call& call, std::string_view own_digest) {
  const bool are_same = call.arg(kPoliciesArgument) == own_digest;
  if (!are_same)
    call.reply().Error("TRYAGAIN the policies of the two nodes differ; see UV.POLICY LIST");
  return are_same;
}

const cluster::SlotSet* ReadOwnSlots(Call& call) {
  // So that a replica names its primary.
  const cluster::SlotSet served = call.layout().served;
  if (served.any() && !CheckReadsHere(call, gathering::FirstOf(served))) return nullptr;
  return call.gathering()->ReadAllHere();
}

bool CheckAnswerFits(Call& call) {
  const bool fits = call.reply().buffer().size() <= gathering::kMostBytes;
  if (!fits) RefuseInstead(call, gathering::kTooLarge);
  return fits;
}

void PeerRead(Call& call) {
  const std::shared_ptr<const acl::User> user = ReadAskingUser(call);
  const std::optional<std::int64_t> now_ms = user ? ReadAskedTime(call) : std::nullopt;
  resp::Arguments words = call.args().subspan(kPrecisionArgument + 1);
  const std::optional<Query> query = now_ms ? ReadAskedQuery(call, *now_ms, words) : std::nullopt;
  if (!now_ms || !query) return;
  const bool wants_fine = call.arg(kPrecisionArgument) == "high";

  const series::Reader reader = ReaderFor(call, *user, *now_ms);
  call.reply().Array(words.size());
  for (const std::string_view bytes : words) {
    const std::optional<ShareQuestion> question = ShareQuestion::Decode(bytes);
    if (!question) return RefuseInstead(call, "ERR that question is not one of this version");
    if (!question->detail) {
      call.reply().Integer(reader.MayReadRollUps(*query, question->period) ? 1 : 0);
      continue;
    }
    const series::Share share =
        reader.ReadShare(*query, question->period, *question->detail, wants_fine);
    if (share.failure && share.failure->kind == series::Failure::Kind::kBusy)
      return RefuseInstead(call, kBusy);
    call.reply().Bulk(EncodeShare(share));
    if (!CheckAnswerFits(call)) return;
  }
}

}  // namespace footfall::commands
