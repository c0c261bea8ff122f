#include "schedule/domains.hpp"

#include <array>

#include "model/names.hpp"

namespace poolwright {
namespace {

/// The catalog's name comes first, so that an existing node and a new one agree.
std::string_view gpu_model_of(const NodeOption& option) {
  if (option.type != nullptr && !option.type->hardware.accelerator.empty())
    return option.type->hardware.accelerator;
  constexpr std::array<std::string_view, 4> keys = {"karpenter.k8s.aws/instance-gpu-name",
                                                    "karpenter.k8s.aws/instance-accelerator-name",
                                                    label::gke_accelerator, label::gpu_product};
  for (const Labels* labels : {option.type == nullptr ? nullptr : &option.type->labels, option.settled}) {
    for (const std::string_view key : keys) {
      if (labels != nullptr && labels->contains(key)) return labels->find(key)->second;
    }
  }
  return "";
}

}  // namespace

BitSet Domains::spanned_by(const BitSet& some) const {
  BitSet spanned(of_option.size());
  for (const BitSet& domain : options) {
    if (domain.intersects(some)) spanned |= domain;
  }
  return spanned;
}

std::size_t Domains::holding(const BitSet& some) const {
  const std::size_t domain = of_option[some.first()];
  return domain != no_domain && options[domain].includes(some) ? domain : no_domain;
}

template <class Name>
DomainMaker::Shared DomainMaker::sort_by(const Name& name_of) const {
  const std::size_t size = options_.size();
  std::map<std::string_view, BitSet> found;
  for (std::size_t option = 0; option < size; ++option) {
    if (const LabelValue name = name_of(option)) found.try_emplace(*name, size).first->second.insert(option);
  }
  Domains domains{.of_option = std::vector(size, no_domain), .all = BitSet(size)};
  for (auto& [name, members] : found) {
    for (const std::size_t option : members.members()) domains.of_option[option] = domains.names.size();
    domains.all |= members;
    domains.names.emplace_back(name);
    domains.options.push_back(std::move(members));
  }
  return std::make_shared<const Domains>(std::move(domains));
}

DomainMaker::Shared DomainMaker::by_label(const std::string& label, const BitSet& among) {
  Shared& made = by_label_[{label, among}];
  if (!made) {
    made = sort_by([&](std::size_t option) {
      return among.contains(option) ? options_.label_of(options_[option], label) : LabelValue();
    });
  }
  return made;
}

DomainMaker::Shared DomainMaker::by_zone() {
  if (!by_zone_) by_zone_ = sort_by([&](std::size_t option) { return options_[option].zone; });
  return by_zone_;
}

DomainMaker::Shared DomainMaker::by_gpu_model() {
  if (!by_gpu_model_)
    by_gpu_model_ = sort_by([&](std::size_t option) { return gpu_model_of(options_[option]); });
  return by_gpu_model_;
}

}  // namespace poolwright
