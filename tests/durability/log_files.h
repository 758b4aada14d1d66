// A server's append-only files, from outside.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "integration/harness/server_process.h"

namespace footfall::test {

// Each file's bytes, by its path from the data directory.
using StoredFiles = std::map<std::filesystem::path, std::string>;

StoredFiles ReadStoredFiles(const ServerProcess& server);
// For a server that is not running. Its old log goes.
void WriteStoredFiles(const ServerProcess& server, const StoredFiles& files);

// The files of changes that the manifest lists, oldest first. The last is the one being written.
std::vector<std::filesystem::path> ChangeFiles(const ServerProcess& server);

// Waits until no rewrite is running or due. Throws if the last one failed.
void AwaitRewrite(Client& client);
void Rewrite(Client& client);

}  // namespace footfall::test
