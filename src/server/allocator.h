#pragma once

namespace footfall::server {

// Gives the system back the calling thread's free pages. mimalloc keeps a heap for each thread, and
// what other threads free stays in it, unused, until that thread allocates again or calls this.
// Called on the main thread, it also covers what threads that have ended left behind.
void ReturnFreeMemory();

// Has the first allocation that the system refuses logged. If it was by `new`, the process then
// ends with another line, whether or not this was called. Lua and C libraries get a null pointer
// instead.
void LogRefusedAllocations();

}  // namespace footfall::server
