// Eight threads share each verb's handles, and then a thread cancels the verb at moments all through it.
// It is a program of its own so that ThreadSanitizer needs no other test built.
#include <chrono>
#include <future>
#include <iostream>
#include <thread>
#include <vector>

#include "calls.hpp"

namespace {

using namespace calls;
using Clock = std::chrono::steady_clock;

struct Answer {
  pw_status status = PW_OK;
  std::string json;

  bool operator==(const Answer&) const = default;
};

Answer answer_of(const auto& call) {
  pw_doc* out = nullptr;
  const pw_status status = call(&out);
  const Owned<pw_doc> document(out, pw_doc_free);
  return {status, out == nullptr ? "" : pw_doc_json(out)};
}

bool eight_threads_agree(const Case& one, const Answer& usual) {
  Handles handles;
  answer_of([&](pw_doc** out) { return read(one, one.path().c_str(), handles, nullptr, out); });
  const Owned<pw_control> control(pw_control_new([](const pw_progress*, void*) {}, nullptr), pw_control_free);
  std::vector<std::future<Answer>> answers(8);
  for (std::future<Answer>& answer : answers) {
    answer = std::async(std::launch::async, [&] {
      return answer_of([&](pw_doc** out) { return ask(one, handles, control.get(), out); });
    });
  }
  bool agree = true;
  for (std::future<Answer>& answer : answers) agree = answer.get() == usual && agree;
  return agree;
}

/// The clock only spreads the moments. Whenever one falls, the call ends as cancelled or as usual.
bool cancels_cleanly(const Case& one, const Answer& usual, Clock::duration length) {
  constexpr int moments = 8;
  for (int moment = 0; moment < moments; ++moment) {
    const Owned<pw_control> control(pw_control_new(nullptr, nullptr), pw_control_free);
    if (moment == 0) pw_control_cancel(control.get());
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(length * moment / moments);
      pw_control_cancel(control.get());
    });
    const Answer answer =
        answer_of([&](pw_doc** out) { return run(one, one.path().c_str(), control.get(), out); });
    const bool cancelled =
        answer.status == PW_CANCELLED && answer.json.find("cancelled") != std::string::npos;
    if (!cancelled && (moment == 0 || answer != usual)) return false;
  }
  return true;
}

}  // namespace

int main() {
  int faults = 0;
  for (const Case& one : cases) {
    const auto expect = [&](bool holds, const char* otherwise) {
      if (holds) return;
      std::cerr << one.verb << " of " << one.example << ": " << otherwise << '\n';
      ++faults;
    };
    const Clock::time_point start = Clock::now();
    const Answer usual = answer_of([&](pw_doc** out) { return run(one, one.path().c_str(), nullptr, out); });
    expect(usual.status == PW_OK, "it fails when left alone");
    expect(cancels_cleanly(one, usual, Clock::now() - start), "a cancel gave something else");
    expect(eight_threads_agree(one, usual), "threads got different answers");
  }
  return faults == 0 ? 0 : 1;
}
