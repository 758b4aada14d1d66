#include "server/logging.h"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <ctime>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>

#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "server/log_file.h"

namespace footfall::server {
namespace {

// Where LogEmergency writes. They are set before other threads start.
int emergency_descriptor = STDERR_FILENO;
const LogFile* emergency_file = nullptr;

class LogFileSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit LogFileSink(std::unique_ptr<LogFile> file) : file_(std::move(file)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    file_->Append({line.data(), line.size()});
  }
  void flush_() override {}  // Nothing is buffered.

  std::unique_ptr<LogFile> file_;
};

spdlog::level::level_enum ToSpdlog(config::LogLevel level) {
  switch (level) {
    case config::LogLevel::kDebug:
      return spdlog::level::trace;
    case config::LogLevel::kVerbose:
      return spdlog::level::debug;
    case config::LogLevel::kNotice:
      return spdlog::level::info;
    case config::LogLevel::kWarning:
      return spdlog::level::warn;
    case config::LogLevel::kNothing:
      break;
  }
  return spdlog::level::off;
}

}  // namespace

absl::Status StartLogging(const config::Settings& settings) {
  spdlog::sink_ptr sink = std::make_shared<spdlog::sinks::stdout_color_sink_mt>();
  if (!settings.logfile.empty()) {
    absl::StatusOr<std::unique_ptr<LogFile>> file = LogFile::Open(settings.logfile);
    if (!file.ok()) return Annotate(file.status(), "logfile");
    emergency_file = file->get();
    sink = std::make_shared<LogFileSink>(*std::move(file));
  }
  emergency_descriptor = STDOUT_FILENO;
  auto logger = std::make_shared<spdlog::logger>("footfall", std::move(sink));
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %^%l%$: %v");
  logger->set_level(ToSpdlog(settings.loglevel));
  logger->flush_on(spdlog::level::trace);
  spdlog::set_default_logger(std::move(logger));
  return absl::OkStatus();
}

void SetLogLevel(config::LogLevel level) {
  spdlog::default_logger_raw()->set_level(ToSpdlog(level));
}

void LogEmergency(std::string_view message) {
  std::timespec now{};
  std::timespec_get(&now, TIME_UTC);
  std::tm local{};
  localtime_r(&now.tv_sec, &local);
  std::array<char, 32> time{};
  std::strftime(time.data(), time.size(), "%FT%T", &local);
  std::array<char, 8> zone{};
  std::strftime(zone.data(), zone.size(), "%z", &local);

  std::array<char, 512> room{};
  // Not fmt, which can throw, as this runs inside operator new.
  std::snprintf(room.data(), room.size(), "%s.%03ld%s critical: %.*s\n", time.data(),
                now.tv_nsec / 1'000'000, zone.data(), static_cast<int>(message.size()),
                message.data());
  const std::string_view line = room.data();
  if (emergency_file != nullptr) return emergency_file->Append(line);
  std::ignore = write(emergency_descriptor, line.data(), line.size());
}

}  // namespace footfall::server
