// ResourceQuotas over time. Pods are created one by one, by priority and then in turn, and one that is
// refused holds up no other.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "autoscale/live_model.hpp"
#include "schedule/lines.hpp"

namespace poolwright {

/// Borrows the model. The pods that exist, and whatever else a dump says is used, are charged from the start.
class QuotaGate {
 public:
  /// New pods of one role.
  struct Claim {
    JobId job = 0;
    std::size_t turn = 0;
    std::size_t entrant = 0;
    std::size_t shape = 0;
    std::int64_t waiting = 0;
    std::int64_t created = 0;  ///< Below zero if pods from the start have gone.
  };
  struct Created {
    const Claim* claim = nullptr;  ///< Until the next claim is added.
    std::int64_t pods = 0;
  };

  explicit QuotaGate(const LiveModel& model);

  /// Why not all of its pods could be created even if no other submission had any. Empty if they could.
  [[nodiscard]] std::string why_never(const Submission& submission) const;

  /// Ids count up from 0.
  std::size_t add(const Claim& claim);
  [[nodiscard]] const Claim& claim(std::size_t id) const { return claims_[id]; }
  void set_waiting(std::size_t id, std::int64_t pods);
  /// So many of the role's pods are gone, be they the claim's or from the start.
  void give_back(std::size_t id, std::int64_t pods);
  void release(std::size_t id);
  /// Of the pods that the entrant had at the start.
  void release_existing(std::size_t entrant);

  std::vector<Created> admit();

  /// The API server's message for the claim's next pod. Empty if it would be created, or there is none.
  [[nodiscard]] std::string why_waiting(std::size_t id) const;

 private:
  using Charges = std::vector<std::pair<std::size_t, Quantity>>;  ///< By row.

  [[nodiscard]] WaitTicket ticket_of(std::size_t id) const;
  [[nodiscard]] std::int64_t room_for(const Claim& claim) const;
  void charge(const Charges& charges, std::int64_t times);

  const LiveModel& model_;
  std::vector<Quantity> used_;        ///< By row.
  std::vector<Quantity> outside_;     ///< The part of that which is no submission's, and so is never freed.
  std::vector<Charges> charges_;      ///< Of one new pod, by entrant.
  std::vector<Charges> existing_;     ///< Of all the pods that exist, by entrant.
  std::vector<std::size_t> line_of_;  ///< By entrant. Those with equal charges share one.
  std::vector<Claim> claims_;
  WaitingLines waiting_;
  bool changed_ = false;
};

}  // namespace poolwright
