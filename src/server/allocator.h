#pragma once

namespace footfall::server {

// Gives the system back the calling thread's free pages. mimalloc keeps a heap for each thread, and
// what other threads free stays in it, unused, until that thread allocates again or calls this.
// Called on the main thread, it also covers what threads that have ended left behind.
void ReturnFreeMemory();

}  // namespace footfall::server
