#include "server/remote/peers.h"

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include <asio/executor_work_guard.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>

#include "formats/resp/writer.h"
#include "server/remote/peer_link.h"

namespace footfall::remote {
namespace {

// Further questions wait for one of these, in order.
constexpr std::size_t kMostLinksToNode = 32;

std::string Encoded(const std::vector<std::string>& command) {
  resp::Writer request;
  request.Strings(command);
  return std::string(request.buffer().view());
}

absl::Status Stopping() { return absl::UnavailableError("this server is stopping"); }

}  // namespace

// All but Ask and Stop run on its thread, which starts with the first question.
class Peers::Pool {
 public:
  Pool(const config::LiveSettings& settings, TlsSource tls)
      : settings_(settings), tls_(std::move(tls)) {}

  void Ask(const config::Address& node, std::string request, std::chrono::milliseconds patience,
           Done done) {
    std::unique_lock lock(mutex_);
    if (is_stopped_) {
      lock.unlock();
      return done(Stopping());
    }
    if (!thread_.joinable()) thread_ = std::thread([this] { io_.run(); });
    asio::post(io_,
               [this, patience,
                question = std::make_shared<Question>(node, std::move(request), std::move(done),
                                                      io_)] { Accept(question, patience); });
  }

  void Stop() {
    {
      const std::lock_guard lock(mutex_);
      if (std::exchange(is_stopped_, true) || !thread_.joinable()) return;
    }
    asio::post(io_, [this] {
      nodes_.clear();
      while (!open_.empty()) Finish(*open_.begin(), Stopping());
      keep_running_.reset();
    });
    thread_.join();
  }

 private:
  struct Question {
    Question(config::Address node_in, std::string request_in, Done done_in, asio::io_context& io)
        : node(std::move(node_in)),
          request(std::move(request_in)),
          done(std::move(done_in)),
          timer(io) {}

    config::Address node;
    std::string request;
    Done done;  // Null once it has been called.
    asio::steady_timer timer;
    std::shared_ptr<PeerLink> link;  // Null while it waits for one.
  };
  using QuestionPtr = std::shared_ptr<Question>;

  struct Node {
    std::vector<std::shared_ptr<PeerLink>> idle;
    std::size_t busy = 0;
    std::deque<QuestionPtr> waiting;
  };

  void Accept(const QuestionPtr& question, std::chrono::milliseconds patience) {
    open_.insert(question);
    question->timer.expires_after(patience);
    question->timer.async_wait([this, question, patience](std::error_code cancelled) {
      if (cancelled) return;
      Finish(question,
             absl::DeadlineExceededError(fmt::format("no answer in {} ms", patience.count())));
    });
    Node& node = nodes_[question->node.ToString()];
    node.waiting.push_back(question);
    StartWaiting(node);
  }

  void StartWaiting(Node& node) {
    while (!node.waiting.empty() && node.busy < kMostLinksToNode) {
      const QuestionPtr question = std::move(node.waiting.front());
      node.waiting.pop_front();
      if (!question->done) continue;
      ++node.busy;
      while (!node.idle.empty() && !node.idle.back()->IsUsable()) node.idle.pop_back();
      if (node.idle.empty()) {
        Connect(question);
      } else {
        question->link = std::move(node.idle.back());
        node.idle.pop_back();
        Send(question);
      }
    }
  }

  void Connect(const QuestionPtr& question) {
    question->link = std::make_shared<PeerLink>(io_);
    const absl::StatusOr<Tls> tls = tls_();
    if (!tls.ok()) {
      const absl::Status why = absl::UnavailableError(tls.status().message());
      return asio::post(io_, [this, question, why] { Finish(question, why); });
    }
    question->link->Connect(question->node, *tls, [this, question](const absl::Status& status) {
      status.ok() ? LogIn(question) : Finish(question, status);
    });
  }

  void LogIn(const QuestionPtr& question) {
    const auto settings = settings_.Get();
    if (settings->masteruser.empty() && settings->masterauth.empty()) return Send(question);
    std::vector<std::string> command = {"AUTH", settings->masterauth};
    if (!settings->masteruser.empty()) command.insert(command.begin() + 1, settings->masteruser);
    question->link->Call(Encoded(command), [this, question](const Answer& answer) {
      if (!answer.ok()) return Finish(question, answer);
      if (!answer->is_error) return Send(question);
      Finish(question, absl::UnavailableError("cannot log in: " + answer->text));
    });
  }

  void Send(const QuestionPtr& question) {
    question->link->Call(std::move(question->request),
                         [this, question](const Answer& answer) { Finish(question, answer); });
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): the caller's may be the one in `open_`.
  void Finish(QuestionPtr question, const Answer& answer) {
    if (!question->done) return;
    const Done done = std::exchange(question->done, nullptr);
    question->timer.cancel();
    open_.erase(question);
    // One that was not let in is dropped, since masterauth may be put right.
    const bool keeps_link = answer.ok() && !(answer->is_error && answer->text.starts_with("NO"));
    if (question->link != nullptr && !keeps_link) question->link->Close();
    const auto node = nodes_.find(question->node.ToString());
    if (question->link != nullptr && node != nodes_.end()) {
      --node->second.busy;
      if (keeps_link) node->second.idle.push_back(question->link);
      StartWaiting(node->second);
    }
    done(answer);
  }

  const config::LiveSettings& settings_;
  const TlsSource tls_;
  asio::io_context io_{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running_{io_.get_executor()};
  std::map<std::string, Node> nodes_;
  std::set<QuestionPtr> open_;

  std::mutex mutex_;  // A leaf, for these two.
  bool is_stopped_ = false;
  std::thread thread_;
};

Peers::Peers(const config::LiveSettings& settings, TlsSource tls)
    : pool_(std::make_unique<Pool>(settings, std::move(tls))) {}

Peers::~Peers() { Stop(); }

void Peers::Stop() { pool_->Stop(); }

void Peers::Ask(const config::Address& node, const std::vector<std::string>& command,
                std::chrono::milliseconds patience, Done done) {
  pool_->Ask(node, Encoded(command), patience, std::move(done));
}

std::future<Peers::Answer> Peers::Ask(const config::Address& node,
                                      const std::vector<std::string>& command,
                                      std::chrono::milliseconds patience) {
  const auto promise = std::make_shared<std::promise<Answer>>();
  std::future<Answer> future = promise->get_future();
  Ask(node, command, patience, [promise](const Answer& answer) {
    if (answer.ok()) return promise->set_value(answer);
    promise->set_value(Answer(Unshared(answer.status())));  // Moved, so no reference stays here.
  });
  return future;
}

}  // namespace footfall::remote
