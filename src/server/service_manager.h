// Tells systemd how the server is doing. Without NOTIFY_SOCKET in the environment these do nothing.
#pragma once

namespace footfall::server {

void NotifyLoading();
// The data is loaded, and clients are served.
void NotifyReady();
// Only once nothing can call the stop off, as systemd then sees it through with SIGKILL.
void NotifyStopping();

}  // namespace footfall::server
