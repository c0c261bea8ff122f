// Prometheus' text and replies, and tables of GPU metrics. Where a stream is cut must not matter.
#include "fuzz.hpp"

void poolwright::fuzz::try_input(std::string_view bytes) {
  static const Scenario scenario =
      read_small("in.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: ml}}", nullptr);
  const auto in_pieces_of = [&](std::size_t size) {
    return outcome_of([&](const Control* control) {
      Metrics metrics;
      for (std::size_t at = 0; at < bytes.size(); at += size)
        metrics.feed("in", bytes.substr(at, size), false);
      metrics.feed("in", "", true);
      return to_json(usage(scenario, metrics, {.min_history_seconds = 0}, control));
    });
  };
  const std::string whole = in_pieces_of(bytes.size());
  const std::string cut = in_pieces_of(1 + bytes.size() % 61);
  require(whole == cut || whole.empty() || cut.empty(), "the answer depends on where the stream is cut");
}
