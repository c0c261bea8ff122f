#include "tune/estimate.hpp"

#include <algorithm>

#include "support/wide.hpp"

namespace poolwright::tuning {

std::int64_t copies_in(const PodClass& pods, const Amounts& room, const std::int64_t* used) {
  std::int64_t copies = pods.most_per_node;
  for (std::size_t r = 0; r < room.size(); ++r) {
    const std::int64_t left = room[r] - (used == nullptr ? 0 : used[r]);
    if (pods.request[r] == 0) continue;
    if (left < pods.request[r]) return 0;
    copies = std::min(copies, left / pods.request[r]);
  }
  return copies;
}

void Estimator::place(const PodClass& pods, std::int64_t count, std::uint32_t kinds, const Amounts& room) {
  const std::size_t width = room.size();
  const auto add = [&](std::size_t bin, std::int64_t more) {
    if (more == 0) return;
    bins_[bin] = {bins_[bin].pods + more, bins_[bin].kinds & kinds};
    for (std::size_t r = 0; r < width; ++r) used_[bin * width + r] += more * pods.request[r];
    spare_[bin] -= more;
    count -= more;
  };
  std::int64_t spare = 0;
  spare_.resize(bins_.size());
  for (std::size_t bin = 0; bin < bins_.size(); ++bin)
    spare += spare_[bin] = copies_in(pods, room, &used_[bin * width]);
  work_ += std::ssize(bins_) + 1;
  const bool fills_all = spare <= count;
  if (fills_all) {
    for (std::size_t bin = 0; bin < bins_.size() && spare > 0; ++bin) add(bin, spare_[bin]);
  }
  while (!fills_all && count > 0) {  // A round gives one to each of the emptiest.
    std::int64_t fewest = INT64_MAX;
    for (std::size_t bin = 0; bin < bins_.size(); ++bin)
      fewest = spare_[bin] > 0 ? std::min(fewest, bins_[bin].pods) : fewest;
    for (std::size_t bin = 0; bin < bins_.size() && count > 0; ++bin)
      add(bin, spare_[bin] > 0 && bins_[bin].pods == fewest ? 1 : 0);
    work_ += std::ssize(bins_) / 2;
  }
  for (const std::int64_t each = std::max<std::int64_t>(copies_in(pods, room), 1); count > 0; ++work_) {
    bins_.emplace_back();
    spare_.push_back(each);
    used_.resize(used_.size() + width);
    add(bins_.size() - 1, std::min(each, count));
  }
}

std::size_t Estimator::cheapest_for(std::size_t bin, std::span<const std::size_t> kinds) const {
  for (std::size_t k = 1; k < kinds.size(); ++k) {
    const Amounts& room = study_.kinds[kinds[k]].room;
    if ((bins_[bin].kinds >> k & 1U) != 0 &&
        std::ranges::equal(room, std::span(used_).subspan(bin * room.size(), room.size()),
                           [](std::int64_t has, std::int64_t needs) { return needs == 0 || has >= needs; }))
      return k;
  }
  return 0;
}

double Estimator::cost_of(std::span<const std::size_t> kinds, std::span<const std::size_t> classes,
                          Detail* detail) {
  if (classes.empty()) return 0;
  const NodeKind& largest = study_.kinds[kinds[0]];
  double alone = 0;
  for (const std::size_t one : classes) alone += study_.classes[one].mean * largest.price.dollars();
  work_ += 10 + std::ssize(classes);
  if (alone_ == 1 && detail == nullptr) return alone;

  Money packed;
  const std::size_t moments = study_.classes[0].running.size();
  for (std::size_t moment = 0; moment < moments; ++moment) {
    bins_.clear();
    used_.clear();
    for (const std::size_t one : classes) {
      const PodClass& pods = study_.classes[one];
      if (pods.running[moment] == 0) continue;
      std::uint32_t fitting = 0;
      for (std::size_t k = 0; k < kinds.size(); ++k) fitting |= (pods.fits[kinds[k]] ? 1U : 0U) << k;
      place(pods, pods.running[moment], fitting, largest.room);
    }
    for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
      const std::size_t chosen = cheapest_for(bin, kinds);
      packed += study_.kinds[kinds[chosen]].price;
      if (detail != nullptr) detail->kinds_used |= 1U << chosen;
    }
    work_ += std::ssize(classes) / 4 + std::ssize(bins_) * (1 + std::ssize(kinds) / 4);
    if (detail != nullptr) detail->nodes.push_back(std::ssize(bins_));
  }
  return alone_ * alone + (1 - alone_) * packed.dollars() / static_cast<double>(moments);
}

}  // namespace poolwright::tuning
