#include "simulate/quota_gate.hpp"

#include <algorithm>
#include <utility>

#include "support/strings.hpp"

namespace poolwright {

QuotaGate::QuotaGate(const LiveModel& model)
    : model_(model), charges_(model.entrants().size()), existing_(model.entrants().size()) {
  std::map<std::string_view, std::size_t> entrant_named;
  for (const Entrant& entrant : model.entrants())
    entrant_named.emplace(entrant.workload.name, entrant_named.size());
  for (const QuotaRow& row : model.quota_rows()) {
    const std::size_t index = used_.size();
    used_.push_back(row.used);
    outside_.push_back(row.used);
    for (const auto& [name, amount] : row.charges)
      charges_[entrant_named.at(name)].emplace_back(index, amount);
    for (const auto& [name, amount] : row.held) {
      existing_[entrant_named.at(name)].emplace_back(index, amount);
      outside_.back() -= amount;
    }
  }
  std::map<Charges, std::size_t> lines;
  line_of_.reserve(charges_.size());
  for (const Charges& charges : charges_)
    line_of_.push_back(lines.try_emplace(charges, lines.size()).first->second);
}

std::string QuotaGate::why_never(const Submission& submission) const {
  std::map<std::size_t, Quantity> needs;
  for (const Submission::Role& role : submission.roles) {
    const Entrant& entrant = model_.entrants()[role.entrant];
    if (!entrant.refusal.empty()) return readdressed(entrant.refusal, submission.name);
    const std::int64_t pods = role.workload == nullptr ? role.pods : new_pods(*role.workload);
    for (const auto& [row, amount] : charges_[role.entrant]) needs[row] += amount * pods;
  }
  for (const Submission::Role& role : submission.roles) {
    for (const auto& [row, amount] : existing_[role.entrant]) {
      if (needs.contains(row)) needs[row] += amount;
    }
  }
  for (const auto& [index, need] : needs) {
    const QuotaRow& row = model_.quota_rows()[index];
    if (outside_[index] + need <= row.hard) continue;
    const auto show = [&](Quantity value) { return to_string(ApiQuantity{value, row.hard_notation}); };
    return cat("its pods need ", row.key, '=', show(need), ", and ResourceQuota ", quote(row.quota),
               " allows ", show(row.hard),
               outside_[index] == 0 ? "" : cat(", of which other pods use ", show(outside_[index])));
  }
  return "";
}

WaitTicket QuotaGate::ticket_of(std::size_t id) const {
  return {model_.entrants()[claims_[id].entrant].workload.pod.priority, claims_[id].turn, id};
}

std::size_t QuotaGate::add(const Claim& claim) {
  const std::size_t id = claims_.size();
  claims_.emplace_back(claim).waiting = 0;
  set_waiting(id, claim.waiting);
  return id;
}

void QuotaGate::set_waiting(std::size_t id, std::int64_t pods) {
  Claim& claim = claims_[id];
  const bool waited = std::exchange(claim.waiting, pods) > 0;
  changed_ = changed_ || pods > 0;
  if (!model_.entrants()[claim.entrant].refusal.empty() || waited == (pods > 0)) return;
  if (waited) {
    waiting_.leave(line_of_[claim.entrant], ticket_of(id));
  } else {
    waiting_.join(line_of_[claim.entrant], ticket_of(id));
  }
}

void QuotaGate::give_back(std::size_t id, std::int64_t pods) {
  Claim& claim = claims_[id];
  claim.created -= pods;
  charge(charges_[claim.entrant], -pods);
}

void QuotaGate::charge(const Charges& charges, std::int64_t times) {
  for (const auto& [row, amount] : charges) used_[row] += amount * times;
  changed_ = changed_ || (times < 0 && !charges.empty());
}

void QuotaGate::release(std::size_t id) {
  set_waiting(id, 0);
  give_back(id, claims_[id].created);
}

void QuotaGate::release_existing(std::size_t entrant) { charge(std::exchange(existing_[entrant], {}), -1); }

std::int64_t QuotaGate::room_for(const Claim& claim) const {
  std::int64_t pods = claim.waiting;
  for (const auto& [row, amount] : charges_[claim.entrant]) {
    const Quantity free = model_.quota_rows()[row].hard - used_[row];
    if (free < amount) return 0;
    pods = saturate(std::min<Wide>(free / amount, pods));
  }
  return pods;
}

std::vector<QuotaGate::Created> QuotaGate::admit() {
  std::vector<Created> created;
  if (!std::exchange(changed_, false)) return created;
  for (auto head = waiting_.heads().begin(); head != waiting_.heads().end();) {
    const auto [ticket, line] = *head;
    Claim& claim = claims_[ticket.holder];
    if (const std::int64_t pods = room_for(claim); pods > 0) {
      charge(charges_[claim.entrant], pods);
      claim.waiting -= pods;
      claim.created += pods;
      created.push_back({&claim, pods});
    }
    head = claim.waiting == 0 ? waiting_.leave(line, ticket) : std::next(head);
  }
  return created;
}

std::string QuotaGate::why_waiting(std::size_t id) const {
  const Claim& claim = claims_[id];
  if (claim.waiting == 0) return "";
  const Entrant& entrant = model_.entrants()[claim.entrant];
  std::vector<QuotaUse> uses;
  uses.reserve(charges_[claim.entrant].size());
  for (const auto& [index, amount] : charges_[claim.entrant]) {
    const QuotaRow& row = model_.quota_rows()[index];
    uses.push_back({&row, {used_[index], row.charge_notations.at(entrant.workload.name)}});
  }
  const std::string why =
      entrant.refusal.empty() ? first_excess(entrant.workload.name, uses).message : entrant.refusal;
  return why.empty() ? "" : readdressed(why, model_.submissions()[claim.job].name);
}

}  // namespace poolwright
