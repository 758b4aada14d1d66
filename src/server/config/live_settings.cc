#include "server/config/live_settings.h"

#include <utility>

namespace footfall::config {

LiveSettings::LiveSettings(Settings settings)
    : current_(std::make_shared<const Settings>(std::move(settings))) {}

std::shared_ptr<const Settings> LiveSettings::Get() const {
  const std::lock_guard lock(current_mutex_);
  return current_;
}

absl::Status LiveSettings::Update(absl::FunctionRef<absl::Status(Settings&)> change) {
  const std::lock_guard update_lock(update_mutex_);
  auto changed = std::make_shared<Settings>(*Get());
  FOOTFALL_RETURN_IF_ERROR(change(*changed));
  for (const Observer& observer : observers_) observer(*changed);

  const std::lock_guard lock(current_mutex_);
  current_ = std::move(changed);
  version_.fetch_add(1, std::memory_order_release);
  return absl::OkStatus();
}

void SettingsView::Reload() {
  // In this order, an update between the two lines costs one more reload and is never missed.
  version_ = live_->version();
  settings_ = live_->Get();
}

}  // namespace footfall::config
