// Expands the AWS tables into a catalog.
#include <poolwright/error.hpp>
#include <poolwright/model/catalog.hpp>

#include <algorithm>

#include "catalog/aws_families.hpp"
#include "catalog/aws_types.hpp"
#include "catalog/ec2.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

Money to_money(aws::Dollars dollars) { return {dollars.nanos / 1000}; }

Ec2Facts common_facts(std::string name, aws::Processor processor) {
  const std::string_view family = std::string_view(name).substr(0, name.find('.'));
  const bool xen = std::ranges::find(aws::xen_families, family) != aws::xen_families.end();
  const bool metal = name.find(".metal") != std::string::npos;
  Ec2Facts facts{.name = std::move(name),
                 .arch = std::string(processor.arch),
                 .cpu_manufacturer = std::string(processor.manufacturer)};
  if (!metal) facts.hypervisor = xen ? "xen" : "nitro";
  return facts;
}

std::string size_name(int vcpus) {
  if (vcpus == 1) return "medium";
  if (vcpus == 2) return "large";
  return vcpus == 4 ? "xlarge" : cat(vcpus / 4, "xlarge");
}

int nvme_gb(const aws::Disks& disks, int vcpus) {
  const auto* const exception = std::ranges::find(disks.exceptions, vcpus, &aws::Disks::Exception::vcpus);
  return exception != disks.exceptions.end() ? exception->gb : disks.gb_per_16_vcpus * vcpus / 16;
}

Money price(const aws::Family& family, std::string_view type, int vcpus, int surcharge_percent) {
  const auto* const exception = std::ranges::find(aws::price_exceptions, type, &aws::PriceException::type);
  if (exception != aws::price_exceptions.end()) return to_money(exception->price);

  std::int64_t step_micros = 1'000'000;
  for (int i = 0; i < family.price_decimals; ++i) step_micros /= 10;
  // In hundredths of a billionth, so that nothing is rounded twice.
  const std::int64_t exact = family.price_per_vcpu.nanos * vcpus * (100 + surcharge_percent);
  const std::int64_t step = step_micros * 100'000;
  return {(exact + step / 2) / step * step_micros};
}

Ec2Facts family_member(const aws::Family& family, std::size_t rung, std::string_view size) {
  const aws::Ladder& ladder = *family.ladder;
  const int vcpus = ladder.vcpus.at(rung);
  Ec2Facts facts = common_facts(cat(family.name, '.', size), family.processor);
  facts.vcpus = vcpus;
  facts.memory_mib = std::int64_t{family.mib_per_vcpu} * vcpus;
  facts.pods = ladder.pods.at(rung);
  facts.local_nvme_gb = nvme_gb(family.disks, vcpus);
  facts.network_mbps = ladder.mbps.at(rung);
  facts.efa = ladder.efa.at(rung);
  facts.price = price(family, facts.name, vcpus, size == ladder.metal.front() ? family.metal_percent : 0);
  return facts;
}

void add_family(const aws::Family& family, std::vector<InstanceType>& types) {
  const aws::Ladder& ladder = *family.ladder;
  const int largest = std::ranges::max(ladder.vcpus);
  for (std::size_t rung = 0; rung < ladder.vcpus.size() && ladder.vcpus.at(rung) > 0; ++rung) {
    const int vcpus = ladder.vcpus.at(rung);
    types.push_back(ec2_instance_type(family_member(family, rung, size_name(vcpus))));
    for (const std::string_view metal : ladder.metal) {
      if (metal == "metal" ? vcpus == largest : metal == cat("metal-", vcpus / 4, "xl")) {
        types.push_back(ec2_instance_type(family_member(family, rung, metal)));
      }
    }
  }
}

Ec2Facts listed_facts(const aws::ListedType& type) {
  Ec2Facts facts = common_facts(std::string(type.name), type.processor);
  facts.vcpus = type.vcpus;
  facts.memory_mib = type.memory_mib;
  facts.pods = type.pods;
  facts.local_nvme_gb = type.nvme_gb;
  facts.network_mbps = type.network_mbps;
  facts.efa = type.efa;
  facts.price = to_money(type.price);
  if (type.device == nullptr) return facts;
  if (type.device->manufacturer == "aws") {
    facts.accelerator_name = type.device->name;
    facts.accelerator_count = type.device_count;
  } else {
    facts.gpu_name = type.device->name;
    facts.gpu_manufacturer = type.device->manufacturer;
    facts.gpu_count = type.device_count;
    facts.gpu_memory_mib = type.device->gpu_memory_mib;
  }
  return facts;
}

}  // namespace

Catalog builtin_catalog(std::string_view name) {
  if (name != "aws") {
    throw InputError({.code = "unknown-catalog",
                      .message = cat("there is no built-in catalog named ", quote(name)),
                      .remedy = "use \"aws\", or give the path of a CSV file of instance types"});
  }
  Catalog catalog{
      .name = "aws", .region = std::string(aws::region), .price_date = std::string(aws::price_date)};
  for (const aws::Family& family : aws::families) add_family(family, catalog.types);
  for (const aws::ListedType& type : aws::listed_types) {
    catalog.types.push_back(ec2_instance_type(listed_facts(type)));
  }
  return catalog;
}

}  // namespace poolwright
