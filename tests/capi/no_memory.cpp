// Fails one allocation at a time, all through each verb. A call must then say so or give its usual answer,
// and leak nothing. It is a program of its own because it replaces operator new.
#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <new>
#include <span>
#include <string>
#include <string_view>

#include "calls.hpp"

namespace {

using namespace calls;

struct Heap {
  std::atomic<std::int64_t> made;
  std::atomic<std::int64_t> live;
  /// The first of our own allocations from this one on fails; 0 for none.
  std::atomic<std::int64_t> fail_from;
};

Heap& heap() {
  static Heap counts;
  return counts;
}

/// Clp is not safe against exceptions, and libstdc++ walks folders in functions that may not throw.
bool called_by_others() {
  std::array<void*, 12> frames{};
  const auto depth = static_cast<std::size_t>(backtrace(frames.data(), static_cast<int>(frames.size())));
  return std::ranges::any_of(std::span(frames).first(depth), [](const void* frame) {
    Dl_info info{};
    if (dladdr(frame, &info) == 0) return false;
    const auto has = [](const char* text, const char* part) {
      return text != nullptr && std::strstr(text, part) != nullptr;
    };
    return has(info.dli_fname, "libClp") || has(info.dli_fname, "libCoin") ||
           has(info.dli_sname, "directory_iterator");
  });
}

/// Returns how many trials went wrong.
int try_failures(const Case& one, std::int64_t trials) {
  const std::string path = one.path();
  pw_doc* first = nullptr;
  const std::int64_t start = heap().made;
  const bool works = run(one, path.c_str(), nullptr, &first) == PW_OK;
  const std::int64_t total = heap().made - start;
  const Owned<pw_doc> usual(first, pw_doc_free);
  int faults = 0;
  int refusals = 0;
  for (std::int64_t trial = 0; works && trial <= trials; ++trial) {
    // Denser towards both ends, where files are read and results written. The last trial fails nothing.
    const double share = static_cast<double>(trial) / static_cast<double>(trials);
    const auto which =
        1 + static_cast<std::int64_t>(static_cast<double>(total) * share * share * (3 - 2 * share));
    const std::int64_t live = heap().live;
    pw_doc* out = nullptr;
    heap().fail_from = trial < trials ? heap().made + which : 0;
    const pw_status status = run(one, path.c_str(), nullptr, &out);
    heap().fail_from = 0;
    const bool refused = status == PW_NO_MEMORY && out == nullptr && trial < trials;
    const bool right =
        refused || (status == PW_OK && std::string_view(pw_doc_json(out)) == pw_doc_json(first));
    pw_doc_free(out);
    refusals += refused ? 1 : 0;
    if (right && heap().live == live) continue;
    std::cerr << one.verb << ", allocation " << which << ": status " << status << ", " << heap().live - live
              << " blocks leaked\n";
    ++faults;
  }
  if (refusals > 0) return faults;
  std::cerr << one.verb << ": no call ran out of memory\n";
  return faults + 1;
}

}  // namespace

// NOLINTBEGIN(cppcoreguidelines-no-malloc,cppcoreguidelines-owning-memory)
void* operator new(std::size_t size) {
  const std::int64_t number = ++heap().made;
  const std::int64_t from = heap().fail_from;
  const bool fails = from != 0 && number >= from && !called_by_others() && heap().fail_from.exchange(0) != 0;
  void* const block = fails ? nullptr : std::malloc(std::max<std::size_t>(size, 1));
  if (block == nullptr) throw std::bad_alloc();
  ++heap().live;
  return block;
}

void operator delete(void* block) noexcept {
  if (block != nullptr) --heap().live;
  std::free(block);
}
// NOLINTEND(cppcoreguidelines-no-malloc,cppcoreguidelines-owning-memory)

void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

// A sanitizer has its own version of this, which would not call the one above.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(size);
} catch (const std::bad_alloc&) {
  return nullptr;
}
void operator delete(void* block, const std::nothrow_t& /*tag*/) noexcept { operator delete(block); }

/// An argument is the number of trials for each verb.
int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  const std::int64_t trials = argc > 1 ? std::stoll(arguments[1]) : 30;
  int faults = 0;
  for (const Case& one : cases) faults += try_failures(one, trials);
  return faults == 0 ? 0 : 1;
}
