#include "groups/vacancies.hpp"

namespace poolwright::groups {

void Vacancies::open(NodeId node, Seat seat) {
  seats_.insert_or_assign(node, std::move(seat));
  note(node);
}

void Vacancies::close(NodeId node) {
  if (seats_.erase(node) > 0) note(node);
}

const Seat* Vacancies::find(NodeId node) const {
  const auto found = seats_.find(node);
  return found == seats_.end() ? nullptr : &found->second;
}

Seat& Vacancies::change(NodeId node) {
  note(node);
  return seats_.at(node);
}

// Once catching up would take longer than starting afresh, the lists are dropped.
void Vacancies::note(NodeId node) {
  if (changes_.size() > (2 * seats_.size()) + 16) {
    changes_.clear();
    lists_.clear();
  }
  changes_.push_back(node);
}

const std::set<NodeId>& Vacancies::with_room_for(std::size_t shape) {
  const PodSet& pod_set = rules_.pod_sets[shape];
  const auto fits = [&](const Seat& seat) {
    return pod_set.alone.contains(seat.option) && has_room(seat.free, pod_set.request);
  };
  const auto [entry, fresh] = lists_.try_emplace(shape);
  List& list = entry->second;
  if (fresh) {
    for (const auto& [node, seat] : seats_) {
      if (fits(seat)) list.nodes.insert(node);
    }
    list.seen = changes_.size();
  }
  for (; list.seen < changes_.size(); ++list.seen) {
    const NodeId node = changes_[list.seen];
    if (const Seat* const seat = find(node); seat != nullptr && fits(*seat)) {
      list.nodes.insert(node);
    } else {
      list.nodes.erase(node);
    }
  }
  return list.nodes;
}

}  // namespace poolwright::groups
