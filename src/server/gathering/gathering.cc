#include "server/gathering/gathering.h"

#include <algorithm>
#include <atomic>

#include "base/numbers.h"

namespace footfall::gathering {
namespace {

// A rolling trend of all time takes three, unless its data changes in between.
constexpr int kMostRounds = 12;

std::size_t BytesIn(const remote::Reply& reply) {
  std::size_t bytes = sizeof(reply) + reply.text.size();
  for (const remote::Reply& element : reply.elements) bytes += BytesIn(element);
  return bytes;
}

// An estimate. Each word is held three times: to look its answer up, to send it, and in the queue.
std::size_t BytesToAsk(const Words& words) {
  constexpr std::size_t kOverheadBytes = 384;
  std::size_t bytes = 0;
  for (const std::string& word : words) bytes += 3 * word.size() + kOverheadBytes;
  return bytes;
}

}  // namespace

const remote::Reply* Inquiry::AnswerTo(const std::string& question) {
  const auto [found, is_new] = answers_.try_emplace(question);
  if (is_new) wanted_.push_back(question);
  const std::optional<remote::Reply>& answer = found->second;
  return answer ? &*answer : nullptr;
}

bool Gathering::ReadsHere(int slot) {
  if (here_[slot]) read_here_.set(slot);
  return here_[slot];
}

const SlotSet* Gathering::ReadAllHere() {
  if (!CheckHasMap()) return nullptr;
  if (layout_->disputed.any()) {
    SourceOf(FirstOf(layout_->disputed));
    return nullptr;
  }
  if (const SlotSet& lacking = layout_->record->lacking; lacking.any() && layout_->self) {
    Blame(SourceOfGroup(layout_->self->group),
          fmt::format("it lacks the keys of slot {}", FirstOf(lacking)), /*may_pass=*/false);
    return nullptr;
  }
  return &(read_here_ = here_);
}

// It may be this very node, which then refuses as it would any client.
std::optional<Source> Gathering::SourceOf(int slot) {
  if (!CheckHasMap()) return std::nullopt;
  const std::size_t group = layout_->map().GroupOf(slot);
  Source source{layout_->map().groups()[group].name, layout_->PrimaryOf(group).address};
  if (layout_->disputed[slot]) {
    Blame(source, fmt::format("the nodes disagree on the owner of slot {}", slot),
          /*may_pass=*/false);
    return std::nullopt;
  }
  if (const auto detour = detours_.find(slot); detour != detours_.end()) {
    source.node = detour->second;
    if (const auto node = layout_->map().FindNode(source.node))
      source.group = layout_->map().groups()[node->group].name;
  }
  return source;
}

Source Gathering::SourceOfGroup(std::size_t group) const {
  const cluster::Group& its = layout_->map().groups()[group];
  Source source{its.name, layout_->PrimaryOf(group).address};
  for (const auto& [slot, node] : detours_) {
    if (its.slots[slot]) source.node = node;
  }
  return source;
}

Inquiry& Gathering::Inquire(const Source& source, const Words& command) {
  return inquiries_.try_emplace({source.node.ToString(), command}, source, command).first->second;
}

std::optional<std::vector<Inquiry*>> Gathering::AskEveryGroup(const Words& command) {
  if (ReadAllHere() == nullptr) return std::nullopt;
  std::vector<Inquiry*> inquiries;
  for (std::size_t group = 0; group < layout_->map().groups().size(); ++group) {
    if (layout_->map().groups()[group].slots.none() || (layout_->IsOwnGroup(group) && here_.any()))
      continue;
    inquiries.push_back(&Inquire(SourceOfGroup(group), command));
    inquiries.back()->Answer();
  }
  if (has_questions() || !CheckCoverage(inquiries)) return std::nullopt;
  return inquiries;
}

bool Gathering::CheckCoverage(const std::vector<Inquiry*>& inquiries) {
  SlotSet covered = here_;
  SlotSet twice;
  for (Inquiry* inquiry : inquiries) {
    const std::vector<remote::Reply>& parts = inquiry->Answer()->elements;
    if (!parts.empty() && parts.front().text.empty()) continue;
    const absl::StatusOr<SlotSet> slots =
        cluster::ParseSlotSet(parts.empty() ? "" : parts.front().text);
    if (!slots.ok()) {
      NoteMalformedAnswer(inquiry->source());
      return false;
    }
    twice |= covered & *slots;
    covered |= *slots;
  }
  const SlotSet wrong = twice | ~covered;
  if (wrong.none()) return true;
  Blame(SourceOfGroup(layout_->map().GroupOf(FirstOf(wrong))),
        fmt::format("slot {} is changing hands", FirstOf(wrong)), /*may_pass=*/true);
  return false;
}

bool Gathering::CheckHasMap() {
  if (layout_->map().empty()) NoteSetback({"CLUSTERDOWN This node has no slot map yet", false});
  return !layout_->map().empty();
}

// One that will not pass is the one to tell, and at once.
void Gathering::NoteSetback(Setback setback) {
  if (!setback_ || (setback_->may_pass && !setback.may_pass)) setback_ = std::move(setback);
}

void Gathering::NoteMalformedAnswer(const Source& source) {
  Blame(source, "its answer is not one that this version gives", /*may_pass=*/false);
}

void Gathering::Blame(const Source& source, std::string_view why, bool may_pass) {
  NoteSetback(
      {fmt::format("{} Group {} at {} cannot answer: {}", may_pass ? "TRYAGAIN" : "CLUSTERDOWN",
                   source.group, source.node.ToString(), why),
       may_pass});
}

bool Gathering::has_questions() const {
  return std::ranges::any_of(inquiries_,
                             [](const auto& each) { return !each.second.wanted_.empty(); });
}

// If they do not fit, none is wanted any more.
bool Gathering::ChargeForQuestions(Budget::Account& account) {
  constexpr std::size_t kBytesOfRead = std::size_t{8} << 10;  // Its session, slot sets and so on.
  std::size_t bytes = kBytesOfRead;
  for (const auto& [key, inquiry] : inquiries_) {
    if (!inquiry.wanted_.empty())
      bytes += BytesToAsk(inquiry.command_) + BytesToAsk(inquiry.wanted_);
  }
  const std::optional<std::string_view> overdraft = account.Charge(bytes);
  if (!overdraft) return true;
  NoteSetback({std::string(*overdraft), false});
  for (auto& [key, inquiry] : inquiries_) inquiry.wanted_.clear();
  return false;
}

void Gathering::SendQuestions(remote::Peers& peers, PeerQueue& queue, Budget& budget,
                              std::function<void()> done) {
  Budget::Account& account = account_ ? *account_ : account_.emplace(budget);
  if (!ChargeForQuestions(account)) return done();

  // It has a count of its own, so that no answer ends the round while others are being asked for.
  struct Round {
    void Leave() {
      if (--open == 0) done();
    }

    std::function<void()> done;
    std::atomic<int> open = 1;
  };
  const auto round = std::make_shared<Round>();
  round->done = std::move(done);
  for (auto& each : inquiries_) {
    Inquiry& inquiry = each.second;
    if (inquiry.wanted_.empty()) continue;
    Words command = inquiry.command_;
    if (!inquiry.wanted_.front().empty())
      command.insert(command.end(), inquiry.wanted_.begin(), inquiry.wanted_.end());
    ++round->open;
    queue.Ask(peers, inquiry.source_.node, std::move(command),
              [&inquiry, &account, round](const remote::Peers::Answer& answer) {
                if (answer.ok()) {
                  inquiry.overdraft_ = account.Charge(BytesIn(*answer));
                  if (!inquiry.overdraft_) inquiry.received_ = *answer;
                  inquiry.failure_.reset();
                } else {
                  inquiry.failure_ = Message(answer.status());
                }
                round->Leave();
              });
  }
  round->Leave();
}

void Gathering::TakeAnswers(const cluster::Layout& now) {
  for (auto& [key, inquiry] : inquiries_) {
    if (inquiry.wanted_.empty()) continue;
    const Source& source = inquiry.source_;
    if (inquiry.failure_) {
      const std::optional<std::size_t> group = now.map().FindGroup(source.group);
      const bool is_replaced = !group || now.PrimaryOf(*group).address != source.node;
      std::erase_if(detours_, [&](const auto& detour) { return detour.second == source.node; });
      Blame(source, *inquiry.failure_, is_replaced || now.map().epoch() != layout_->map().epoch());
    } else if (inquiry.overdraft_) {
      NoteSetback({std::string(*inquiry.overdraft_), false});
    } else if (inquiry.received_.is_error) {
      TakeRefusal(source, inquiry.received_.text);
    } else {
      TakeAnswer(inquiry);
    }
    inquiry.wanted_.clear();
  }
  if (++rounds_ > kMostRounds) NoteSetback({"TRYAGAIN The series kept changing", true});
}

void Gathering::TakeRefusal(const Source& source, std::string_view error) {
  if (error == kTooLarge) return NoteSetback({std::string(error), false});
  const std::size_t space = std::min(error.find(' '), error.size());
  const std::string_view code = error.substr(0, space);
  const std::string_view rest = error.substr(std::min(space + 1, error.size()));
  if (code == "MOVED") {
    const std::int64_t slot = ParseInteger(rest.substr(0, rest.find(' '))).value_or(-1);
    const std::string_view address = rest.substr(rest.find(' ') + 1);
    const std::size_t colon = address.rfind(':');
    const auto node = config::Address::Parse(address.substr(0, colon), address.substr(colon + 1));
    if (node && slot >= 0 && slot < keyspace::kSlotCount) detours_[static_cast<int>(slot)] = *node;
  }
  const bool says_why = code == "TRYAGAIN" || code == "CLUSTERDOWN";
  Blame(source, says_why ? rest : error, code == "MOVED" || code == "TRYAGAIN");
}

void Gathering::TakeAnswer(Inquiry& inquiry) {
  remote::Reply reply = std::exchange(inquiry.received_, {});
  if (inquiry.wanted_.front().empty()) {
    inquiry.answers_[""] = std::move(reply);
  } else if (reply.elements.size() != inquiry.wanted_.size()) {
    NoteMalformedAnswer(inquiry.source_);
  } else {
    for (std::size_t i = 0; i < reply.elements.size(); ++i)
      inquiry.answers_[inquiry.wanted_[i]] = std::move(reply.elements[i]);
  }
}

void Gathering::CheckSlotsStayed(const cluster::Layout& now, const SlotSet& here_now) {
  bool stayed = (read_here_ & ~here_now).none();
  for (int slot = 0; stayed && now.record != layout_->record && slot < keyspace::kSlotCount; ++slot)
    stayed = !read_here_[slot] || now.map().EpochOf(slot) == layout_->map().EpochOf(slot);
  if (!stayed) NoteSetback({"TRYAGAIN The slots of that read are changing hands", true});
}

}  // namespace footfall::gathering
