// What one read needs from other nodes, and what they have answered.
//
// A handler never waits. It looks each answer up, and one that is not there yet is thereby wanted.
// Its reply is then thrown away, the questions are sent together, and it runs again.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/cluster/layout.h"
#include "server/gathering/budget.h"
#include "server/gathering/peer_queue.h"
#include "server/remote/reply.h"

namespace footfall::gathering {

using cluster::SlotSet;
using Words = std::vector<std::string>;

// The node that is asked about a group's slots.
struct Source {
  std::string group;
  config::Address node;
};

// Where MOVED has sent a read, by slot. The node that said so knew more than this one's layout.
using Detours = std::map<int, config::Address>;

// One command for one node. Use only one of the two ways to look its answers up. Each gives null
// until the answer has come.
class Inquiry {
 public:
  Inquiry(Source source, Words command)
      : source_(std::move(source)), command_(std::move(command)) {}

  const Source& source() const { return source_; }

  const remote::Reply* Answer() { return AnswerTo(""); }
  // For a command that ends with any number of questions, and gives an array of their answers.
  const remote::Reply* AnswerTo(const std::string& question);

 private:
  friend class Gathering;

  Source source_;
  Words command_;
  std::map<std::string, std::optional<remote::Reply>> answers_;
  Words wanted_;
  remote::Reply received_;
  std::optional<std::string> failure_;         // Why nothing was received.
  std::optional<std::string_view> overdraft_;  // The budget's error, if the answer did not fit.
};

// Why a read has no answer.
struct Setback {
  std::string error;
  bool may_pass;  // So that it is worth starting again.
};

// One attempt at a read, by one layout. One thread uses it at a time.
class Gathering {
 public:
  // `here` are the slots that this client may read on this node. It adds to the detours.
  Gathering(std::shared_ptr<const cluster::Layout> layout, const SlotSet& here, Detours& detours)
      : layout_(std::move(layout)), here_(here), detours_(detours) {}

  // For the handler. A function that gives nothing has noted a question or a setback.

  // These note that the reply depends on those slots staying here.
  bool ReadsHere(int slot);
  const SlotSet* ReadAllHere();

  std::optional<Source> SourceOf(int slot);
  Inquiry& Inquire(const Source& source, const Words& command);
  // Each answer is an array that starts with the slots that it covers. Together with those that are
  // read here, they cover each slot exactly once.
  std::optional<std::vector<Inquiry*>> AskEveryGroup(const Words& command);

  void NoteSetback(Setback setback);
  void NoteMalformedAnswer(const Source& source);
  // If so, whatever the handler replies is thrown away.
  bool is_unfinished() const { return setback_ || has_questions(); }

  // For whoever runs the handler.

  const std::optional<Setback>& setback() const { return setback_; }
  bool has_questions() const;
  // `done` is called once, on any thread, and must not block. Nothing else may be called till then.
  // The budget is charged for the questions and their answers until this object is destroyed.
  void SendQuestions(remote::Peers& peers, PeerQueue& queue, Budget& budget,
                     std::function<void()> done);
  // Call it after that. `now` is the present layout.
  void TakeAnswers(const cluster::Layout& now);
  // Notes a setback if a slot that was read here has left, even if it is back.
  void CheckSlotsStayed(const cluster::Layout& now, const SlotSet& here_now);

 private:
  void Blame(const Source& source, std::string_view why, bool may_pass);
  bool CheckHasMap();
  bool ChargeForQuestions(Budget::Account& account);
  void TakeRefusal(const Source& source, std::string_view error);
  void TakeAnswer(Inquiry& inquiry);
  Source SourceOfGroup(std::size_t group) const;
  bool CheckCoverage(const std::vector<Inquiry*>& inquiries);

  const std::shared_ptr<const cluster::Layout> layout_;
  const SlotSet here_;
  Detours& detours_;
  SlotSet read_here_;
  std::map<std::pair<std::string, Words>, Inquiry> inquiries_;  // By address and command.
  std::optional<Budget::Account> account_;
  int rounds_ = 0;
  std::optional<Setback> setback_;
};

// keyspace::kSlotCount if there is none.
inline int FirstOf(const SlotSet& slots) { return static_cast<int>(slots._Find_first()); }

}  // namespace footfall::gathering
