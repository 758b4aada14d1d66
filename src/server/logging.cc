#include "server/logging.h"

#include <memory>

#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

namespace footfall::server {
namespace {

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
    try {
      sink = std::make_shared<spdlog::sinks::basic_file_sink_mt>(settings.logfile);
    } catch (const spdlog::spdlog_ex& failure) {
      return Error("logfile: {}", failure.what());
    }
  }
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

}  // namespace footfall::server
