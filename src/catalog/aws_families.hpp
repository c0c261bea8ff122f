// EC2's regular families, in which memory, disks and price grow in step with vCPUs.
//
// Prices are US dollars per hour: Linux, on demand, list price. The figures here, in aws_ladders.hpp and in
// aws_types.hpp are from the instance type reference and the price table of aws/karpenter-provider-aws at
// commit 1d927085dd81.
#pragma once

#include <array>
#include <string_view>

#include "catalog/aws_ladders.hpp"
#include "catalog/aws_terms.hpp"

namespace poolwright::aws {

inline constexpr std::string_view region = "us-east-1";
inline constexpr std::string_view price_date = "2026-07-20";

/// Local NVMe storage: in proportion to vCPUs, rounded down, except at the sizes listed.
struct Disks {
  struct Exception {
    int vcpus = 0;
    int gb = 0;
  };
  int gb_per_16_vcpus = 0;
  std::array<Exception, 2> exceptions{};
};

namespace disks {
inline constexpr Disks none{};
inline constexpr Disks c5ad{600, {{{96, 3800}}}};
inline constexpr Disks c5d{400, {{{48, 1800}, {96, 3600}}}};
inline constexpr Disks i3{3800};
inline constexpr Disks m5d{600};
inline constexpr Disks m6gd{950, {{{8, 474}}}};
}  // namespace disks

struct Family {
  std::string_view name;
  Processor processor;
  int mib_per_vcpu;
  Dollars price_per_vcpu;
  int price_decimals;  ///< Each size's price is rounded to this many, halves up.
  int metal_percent;   ///< Surcharge on the first metal size of the ladder.
  const Ladder* ladder;
  Disks disks;
};

// clang-format off
inline constexpr auto families = std::to_array<Family>({
  // family      CPU        MiB  $/vCPU     dec  metal  sizes              NVMe
    {"c5",       intel,    2048, 0.0425,      5,     0, &ladder::c5,       disks::none},
    {"c5a",      amd,      2048, 0.0385,      5,     0, &ladder::c5a,      disks::none},
    {"c5ad",     amd,      2048, 0.043,       5,     0, &ladder::c5a,      disks::c5ad},
    {"c5d",      intel,    2048, 0.048,       5,     0, &ladder::c5,       disks::c5d},
    {"c6a",      amd,      2048, 0.03825,     5,     0, &ladder::m6a,      disks::none},
    {"c6g",      graviton, 2048, 0.034,       4,     6, &ladder::m6g,      disks::none},
    {"c6gd",     graviton, 2048, 0.0384,      4,     6, &ladder::m6g,      disks::m6gd},
    {"c6gn",     graviton, 2048, 0.0432,      5,     0, &ladder::c6gn,     disks::none},
    {"c6i",      intel,    2048, 0.0425,      5,     0, &ladder::m6i,      disks::none},
    {"c6id",     intel,    2048, 0.0504,      5,     0, &ladder::m6i,      disks::m6gd},
    {"c6in",     intel,    2048, 0.0567,      5,     0, &ladder::m6in,     disks::none},
    {"c7a",      amd,      2048, 0.05132,     5,     0, &ladder::m7a,      disks::none},
    {"c7g",      graviton, 2048, 0.03625,     4,     0, &ladder::m7g,      disks::none},
    {"c7gd",     graviton, 2048, 0.04536,     4,     0, &ladder::m7g,      disks::m6gd},
    {"c7gn",     graviton, 2048, 0.0624,      5,     0, &ladder::c7gn,     disks::none},
    {"c7i",      intel,    2048, 0.044625,    5,    10, &ladder::m7i,      disks::none},
    {"c7i-flex", intel,    2048, 0.0423938,   5,     0, &ladder::m7i_flex, disks::none},
    {"c8a",      amd,      2048, 0.053885,    5,    10, &ladder::m8a,      disks::none},
    {"c8g",      graviton, 2048, 0.03988,     5,    10, &ladder::m8g,      disks::none},
    {"c8gb",     graviton, 2048, 0.05925,     5,     6, &ladder::m8gb,     disks::none},
    {"c8gd",     graviton, 2048, 0.04899,     5,    10, &ladder::m8g,      disks::m6gd},
    {"c8gn",     graviton, 2048, 0.05925,     4,     6, &ladder::m8gn,     disks::none},
    {"c8i",      intel,    2048, 0.046855,    5,    10, &ladder::m8i,      disks::none},
    {"c8i-flex", intel,    2048, 0.04451,     5,     0, &ladder::m8i_flex, disks::none},
    {"c8ib",     intel,    2048, 0.06804,     5,    10, &ladder::m8ib,     disks::none},
    {"c8id",     intel,    2048, 0.05544,     5,    10, &ladder::m8i,      disks::m6gd},
    {"c8in",     intel,    2048, 0.06804,     5,    10, &ladder::m8in,     disks::none},
    {"c8ine",    intel,    2048, 0.08505,     5,     0, &ladder::m8ine,    disks::none},
    {"c9g",      graviton, 2048, 0.04347,     5,    10, &ladder::m9g,      disks::none},
    {"c9gd",     graviton, 2048, 0.0534,      5,    10, &ladder::m9g,      disks::m6gd},
    {"m5",       intel,    4096, 0.048,       5,     0, &ladder::m5,       disks::none},
    {"m5a",      amd,      4096, 0.043,       5,     0, &ladder::m5a,      disks::none},
    {"m5ad",     amd,      4096, 0.0515,      5,     0, &ladder::m5a,      disks::m5d},
    {"m5d",      intel,    4096, 0.0565,      5,     0, &ladder::m5,       disks::m5d},
    {"m5dn",     intel,    4096, 0.068,       5,     0, &ladder::m5n,      disks::m5d},
    {"m5n",      intel,    4096, 0.0595,      5,     0, &ladder::m5n,      disks::none},
    {"m5zn",     intel,    4096, 0.082585,    4,    10, &ladder::m5zn,     disks::none},
    {"m6a",      amd,      4096, 0.0432,      5,     0, &ladder::m6a,      disks::none},
    {"m6g",      graviton, 4096, 0.0385,      5,     0, &ladder::m6g,      disks::none},
    {"m6gd",     graviton, 4096, 0.0452,      4,     6, &ladder::m6g,      disks::m6gd},
    {"m6i",      intel,    4096, 0.048,       5,     0, &ladder::m6i,      disks::none},
    {"m6id",     intel,    4096, 0.059325,    5,     0, &ladder::m6i,      disks::m6gd},
    {"m6idn",    intel,    4096, 0.07956,     5,     0, &ladder::m6in,     disks::m6gd},
    {"m6in",     intel,    4096, 0.069615,    5,     0, &ladder::m6in,     disks::none},
    {"m7a",      amd,      4096, 0.05796,     5,     0, &ladder::m7a,      disks::none},
    {"m7g",      graviton, 4096, 0.0408,      5,     0, &ladder::m7g,      disks::none},
    {"m7gd",     graviton, 4096, 0.0533922,   4,     0, &ladder::m7g,      disks::m6gd},
    {"m7i",      intel,    4096, 0.0504,      5,    10, &ladder::m7i,      disks::none},
    {"m7i-flex", intel,    4096, 0.04788,     5,     0, &ladder::m7i_flex, disks::none},
    {"m8a",      amd,      4096, 0.06086,     5,    10, &ladder::m8a,      disks::none},
    {"m8azn",    amd,      4096, 0.10323,     5,    10, &ladder::m8azn,    disks::none},
    {"m8g",      graviton, 4096, 0.04488,     5,    10, &ladder::m8g,      disks::none},
    {"m8gb",     graviton, 4096, 0.07275,     5,     0, &ladder::m8gb,     disks::none},
    {"m8gd",     graviton, 4096, 0.05766,     5,    10, &ladder::m8g,      disks::m6gd},
    {"m8gn",     graviton, 4096, 0.07275,     4,     6, &ladder::m8gn,     disks::none},
    {"m8i",      intel,    4096, 0.05292,     5,     0, &ladder::m8i,      disks::none},
    {"m8i-flex", intel,    4096, 0.050275,    5,     0, &ladder::m8i_flex, disks::none},
    {"m8ib",     intel,    4096, 0.08354,     5,    10, &ladder::m8ib,     disks::none},
    {"m8id",     intel,    4096, 0.06526,     5,     0, &ladder::m8i,      disks::m6gd},
    {"m8idb",    intel,    4096, 0.09547,     5,    10, &ladder::m8ib,     disks::m6gd},
    {"m8idn",    intel,    4096, 0.09547,     5,    10, &ladder::m8in,     disks::m6gd},
    {"m8in",     intel,    4096, 0.08354,     5,    10, &ladder::m8in,     disks::none},
    {"m8ine",    intel,    4096, 0.104425,    5,     0, &ladder::m8ine,    disks::none},
    {"m9g",      graviton, 4096, 0.04892,     5,    10, &ladder::m9g,      disks::none},
    {"m9gd",     graviton, 4096, 0.06285,     5,    10, &ladder::m9g,      disks::m6gd},
    {"r5",       intel,    8192, 0.063,       5,     0, &ladder::m5,       disks::none},
    {"r5a",      amd,      8192, 0.0565,      5,     0, &ladder::m5a,      disks::none},
    {"r5ad",     amd,      8192, 0.0655,      5,     0, &ladder::m5a,      disks::m5d},
    {"r5b",      intel,    8192, 0.0745,      5,    10, &ladder::m5,       disks::none},
    {"r5d",      intel,    8192, 0.072,       5,     0, &ladder::m5,       disks::m5d},
    {"r5dn",     intel,    8192, 0.0835,      5,     0, &ladder::m5n,      disks::m5d},
    {"r5n",      intel,    8192, 0.0745,      5,     0, &ladder::m5n,      disks::none},
    {"r6a",      amd,      8192, 0.0567,      5,     0, &ladder::m6a,      disks::none},
    {"r6g",      graviton, 8192, 0.0504,      4,     6, &ladder::m6g,      disks::none},
    {"r6gd",     graviton, 8192, 0.0576,      4,     6, &ladder::m6g,      disks::m6gd},
    {"r6i",      intel,    8192, 0.063,       5,     0, &ladder::m6i,      disks::none},
    {"r6id",     intel,    8192, 0.0756,      5,     0, &ladder::m6i,      disks::m6gd},
    {"r6idn",    intel,    8192, 0.097695,    5,     0, &ladder::m6in,     disks::m6gd},
    {"r6in",     intel,    8192, 0.087165,    5,     0, &ladder::m6in,     disks::none},
    {"r7a",      amd,      8192, 0.076075,    5,     0, &ladder::m7a,      disks::none},
    {"r7g",      graviton, 8192, 0.05355,     4,     0, &ladder::m7g,      disks::none},
    {"r7gd",     graviton, 8192, 0.06804,     4,     0, &ladder::m7g,      disks::m6gd},
    {"r7i",      intel,    8192, 0.06615,     5,    10, &ladder::m7i,      disks::none},
    {"r7iz",     intel,    8192, 0.093,       5,    10, &ladder::r7iz,     disks::none},
    {"r8a",      amd,      8192, 0.07988,     5,    10, &ladder::m8a,      disks::none},
    {"r8g",      graviton, 8192, 0.05891,     5,    10, &ladder::m8g,      disks::none},
    {"r8gb",     graviton, 8192, 0.09109,     5,     0, &ladder::m8gb,     disks::none},
    {"r8gd",     graviton, 8192, 0.07348,     5,    10, &ladder::m8g,      disks::m6gd},
    {"r8gn",     graviton, 8192, 0.09109,     4,     6, &ladder::m8gn,     disks::none},
    {"r8i",      intel,    8192, 0.06946,     5,    10, &ladder::m8i,      disks::none},
    {"r8i-flex", intel,    8192, 0.065985,    5,     0, &ladder::m8i_flex, disks::none},
    {"r8ib",     intel,    8192, 0.1046,      5,    10, &ladder::m8ib,     disks::none},
    {"r8id",     intel,    8192, 0.08316,     5,    10, &ladder::m8i,      disks::m6gd},
    {"r8idb",    intel,    8192, 0.117235,    5,    10, &ladder::m8ib,     disks::m6gd},
    {"r8idn",    intel,    8192, 0.117235,    5,    10, &ladder::m8in,     disks::m6gd},
    {"r8in",     intel,    8192, 0.1046,      5,    10, &ladder::m8in,     disks::none},
    {"i3",       intel,    7808, 0.078,       5,     0, &ladder::i3,       disks::i3},
});
// clang-format on

/// All other families run on Nitro. Metal sizes have no hypervisor.
inline constexpr auto xen_families = std::to_array<std::string_view>({"i3"});

struct PriceException {
  std::string_view type;
  Dollars price;
};

/// Prices that their family's line does not give.
// clang-format off
inline constexpr auto price_exceptions = std::to_array<PriceException>({
    {"m6g.metal",        2.6112},
    {"m8azn.metal-24xl", 10.90109},
    {"m8gb.metal-24xl",  14.80608},
    {"r7iz.metal-32xl",  13.0944},
    {"r8gb.metal-24xl",  18.53864},
});
// clang-format on

}  // namespace poolwright::aws
