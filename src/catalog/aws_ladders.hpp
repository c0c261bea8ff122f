// The size ladders of EC2's regular families. Each is named after one family that uses it, and has one column
// per virtual size. The source and date are in aws_families.hpp.
#pragma once

#include <array>
#include <string_view>

namespace poolwright::aws {

struct Ladder {
  using Row = std::array<int, 11>;

  Row vcpus{};  ///< Ascending, then zeros. They name the size: 1 is medium, 2 large, 4 xlarge, 8 2xlarge.
  Row pods{};   ///< What the network interfaces have addresses for.
  Row mbps{};   ///< Baseline network bandwidth.
  Row efa{};
  /// Each has the figures of a virtual size: `metal-24xl` those of 24xlarge, `metal` those of the largest.
  std::array<std::string_view, 2> metal{};
};

namespace ladder {
// clang-format off
inline constexpr Ladder i3{
    .vcpus = {  2,    4,    8,   16,    32,    64},
    .pods  = { 29,   58,   58,  234,   234,   737},
    .mbps  = {750, 1250, 2500, 5000, 10000, 25000}};
inline constexpr Ladder c5{
    .vcpus = {  2,    4,    8,   16,    36,    48,    72,    96},
    .pods  = { 29,   58,   58,  234,   234,   234,   737,   737},
    .mbps  = {750, 1250, 2500, 5000, 12000, 12000, 25000, 25000},
    .metal = {"metal"}};
inline constexpr Ladder c5a{
    .vcpus = {  2,    4,    8,   16,    32,    48,    64,    96},
    .pods  = { 29,   58,   58,  234,   234,   234,   737,   737},
    .mbps  = {750, 1250, 2500, 5000, 10000, 12000, 20000, 20000}};
inline constexpr Ladder m5{
    .vcpus = {  2,    4,    8,   16,    32,    48,    64,    96},
    .pods  = { 29,   58,   58,  234,   234,   234,   737,   737},
    .mbps  = {750, 1250, 2500, 5000, 10000, 12000, 20000, 25000},
    .metal = {"metal"}};
inline constexpr Ladder m5a{
    .vcpus = {  2,    4,    8,   16,   32,    48,    64,    96},
    .pods  = { 29,   58,   58,  234,  234,   234,   737,   737},
    .mbps  = {750, 1250, 2500, 5000, 7500, 10000, 12000, 20000}};
inline constexpr Ladder m5n{
    .vcpus = {   2,    4,    8,    16,    32,    48,    64,     96},
    .pods  = {  29,   58,   58,   234,   234,   234,   737,    737},
    .mbps  = {2100, 4100, 8125, 16250, 25000, 50000, 75000, 100000},
    .efa   = {   0,    0,    0,     0,     0,     0,     0,      1},
    .metal = {"metal"}};
inline constexpr Ladder m5zn{
    .vcpus = {   2,    4,     8,    12,    24,     48},
    .pods  = {  29,   58,    58,   234,   234,    737},
    .mbps  = {3000, 5000, 10000, 15000, 50000, 100000},
    .efa   = {   0,    0,     0,     0,     0,      1},
    .metal = {"metal"}};
inline constexpr Ladder c6gn{
    .vcpus = {   1,    2,    4,     8,    16,    32,    48,     64},
    .pods  = {   8,   29,   58,    58,   234,   234,   234,    737},
    .mbps  = {1600, 3000, 6300, 12500, 25000, 50000, 75000, 100000},
    .efa   = {   0,    0,    0,     0,     0,     0,     0,      1}};
inline constexpr Ladder m6a{
    .vcpus = {  2,    4,    8,   16,    32,    48,    64,    96,   128,   192},
    .pods  = { 29,   58,   58,  234,   234,   234,   737,   737,   737,   737},
    .mbps  = {781, 1562, 3125, 6250, 12500, 18750, 25000, 37500, 50000, 50000},
    .efa   = {  0,    0,    0,    0,     0,     0,     0,     0,     0,     1},
    .metal = {"metal"}};
inline constexpr Ladder m6g{
    .vcpus = {  1,   2,    4,    8,   16,    32,    48,    64},
    .pods  = {  8,  29,   58,   58,  234,   234,   234,   737},
    .mbps  = {500, 750, 1250, 2500, 5000, 12000, 20000, 25000},
    .metal = {"metal"}};
inline constexpr Ladder m6i{
    .vcpus = {  2,    4,    8,   16,    32,    48,    64,    96,   128},
    .pods  = { 29,   58,   58,  234,   234,   234,   737,   737,   737},
    .mbps  = {781, 1562, 3125, 6250, 12500, 18750, 25000, 37500, 50000},
    .efa   = {  0,    0,    0,    0,     0,     0,     0,     0,     1},
    .metal = {"metal"}};
inline constexpr Ladder m6in{
    .vcpus = {   2,    4,     8,    16,    32,    48,     64,     96,    128},
    .pods  = {  29,   58,    58,   234,   234,   234,    737,    737,    394},
    .mbps  = {3125, 6250, 12500, 25000, 50000, 75000, 100000, 150000, 200000},
    .efa   = {   0,    0,     0,     0,     0,     0,      0,      0,      2},
    .metal = {"metal"}};
inline constexpr Ladder c7gn{
    .vcpus = {   1,    2,     4,     8,    16,     32,     48,     64},
    .pods  = {   8,   29,    58,    58,   234,    234,    234,    737},
    .mbps  = {3125, 6250, 12500, 25000, 50000, 100000, 150000, 200000},
    .efa   = {   0,    0,     0,     0,     0,      0,      0,      1},
    .metal = {"metal"}};
inline constexpr Ladder m7a{
    .vcpus = {  1,   2,    4,    8,   16,    32,    48,    64,    96,   128,   192},
    .pods  = {  8,  29,   58,   58,  234,   234,   234,   737,   737,   737,   737},
    .mbps  = {390, 781, 1562, 3125, 6250, 12500, 18750, 25000, 37500, 50000, 50000},
    .efa   = {  0,   0,    0,    0,    0,     0,     0,     0,     0,     0,     1},
    .metal = {"metal-48xl"}};
inline constexpr Ladder m7g{
    .vcpus = {  1,   2,    4,    8,   16,    32,    48,    64},
    .pods  = {  8,  29,   58,   58,  234,   234,   234,   737},
    .mbps  = {520, 937, 1876, 3750, 7500, 15000, 22500, 30000},
    .efa   = {  0,   0,    0,    0,    0,     0,     0,     1},
    .metal = {"metal"}};
inline constexpr Ladder m7i{
    .vcpus = {  2,    4,    8,   16,    32,    48,    64,    96,   192},
    .pods  = { 29,   58,   58,  234,   234,   234,   737,   737,   737},
    .mbps  = {781, 1562, 3125, 6250, 12500, 18750, 25000, 37500, 50000},
    .efa   = {  0,    0,    0,    0,     0,     0,     0,     0,     1},
    .metal = {"metal-24xl", "metal-48xl"}};
inline constexpr Ladder m7i_flex{
    .vcpus = {  2,   4,    8,   16,   32,   48,    64},
    .pods  = { 29,  58,   58,  234,  234,  234,   737},
    .mbps  = {390, 781, 1562, 3125, 6250, 9375, 12500}};
inline constexpr Ladder r7iz{
    .vcpus = {  2,    4,    8,   16,    32,    48,    64,   128},
    .pods  = { 29,   58,   58,  234,   234,   234,   737,   737},
    .mbps  = {781, 1562, 3125, 6250, 12500, 25000, 25000, 50000},
    .efa   = {  0,    0,    0,    0,     0,     0,     0,     1},
    .metal = {"metal-16xl", "metal-32xl"}};
inline constexpr Ladder m8a{
    .vcpus = {  1,   2,    4,    8,   16,    32,    48,    64,    96,   192},
    .pods  = {  8,  59,   78,  158,  314,   392,   758,  1010,  1010,  1514},
    .mbps  = {520, 937, 1875, 3750, 7500, 15000, 22500, 30000, 40000, 75000},
    .efa   = {  0,   0,    0,    0,    0,     0,     0,     0,     0,     1},
    .metal = {"metal-24xl", "metal-48xl"}};
inline constexpr Ladder m8azn{
    .vcpus = {   1,    2,    4,    12,    24,     48,     96},
    .pods  = {  11,   78,   78,   314,   314,   1010,   1010},
    .mbps  = {2080, 4170, 8330, 25000, 50000, 100000, 200000},
    .efa   = {   0,    0,    0,     0,     0,      0,      1},
    .metal = {"metal-12xl", "metal-24xl"}};
inline constexpr Ladder m8g{
    .vcpus = {  1,   2,    4,    8,   16,    32,    48,    64,    96,   192},
    .pods  = {  8,  29,   58,   58,  234,   234,   234,   737,   737,   737},
    .mbps  = {520, 937, 1875, 3750, 7500, 15000, 22500, 30000, 40000, 50000},
    .efa   = {  0,   0,    0,    0,    0,     0,     0,     0,     1,     1},
    .metal = {"metal-24xl", "metal-48xl"}};
inline constexpr Ladder m8gb{
    .vcpus = {   1,    2,    4,     8,    16,    32,     48,     64,     96,    192},
    .pods  = {   8,   29,   58,    58,   234,   292,    350,    786,   1178,    590},
    .mbps  = {2083, 4166, 8333, 16666, 33330, 66660, 100000, 133330, 200000, 400000},
    .efa   = {   0,    0,    0,     0,     0,     0,      0,      1,      1,      2},
    .metal = {"metal-24xl", "metal-48xl"}};
inline constexpr Ladder m8gn{
    .vcpus = {   1,    2,     4,     8,    16,     32,     48,     64,     96,    192},
    .pods  = {   8,   29,    58,    58,   234,    292,    350,    786,   1178,    590},
    .mbps  = {3125, 6250, 12500, 25000, 50000, 100000, 150000, 200000, 300000, 600000},
    .efa   = {   0,    0,     0,     0,     0,      0,      0,      1,      1,      2},
    .metal = {"metal-24xl", "metal-48xl"}};
inline constexpr Ladder m8i{
    .vcpus = {  2,    4,    8,   16,    32,    48,    64,    96,   128,   192,    384},
    .pods  = { 59,  118,  118,  394,   492,   590,  1010,  1010,  1514,  1514,   1514},
    .mbps  = {937, 1875, 3750, 7500, 15000, 22500, 30000, 40000, 50000, 75000, 100000},
    .efa   = {  0,    0,    0,    0,     0,     0,     0,     0,     0,     1,      1},
    .metal = {"metal-48xl", "metal-96xl"}};
inline constexpr Ladder m8i_flex{
    .vcpus = {  2,   4,    8,   16,   32,    48,    64},
    .pods  = { 59, 118,  118,  394,  492,   590,  1010},
    .mbps  = {468, 937, 1875, 3750, 7500, 11250, 15000}};
inline constexpr Ladder m8ib{
    .vcpus = {   2,    4,    8,    16,    32,    48,    64,     96,    128,    192,    384},
    .pods  = {  78,  118,  118,   394,   394,   590,  1010,   1010,   1010,   1514,    758},
    .mbps  = {2083, 4166, 8333, 16666, 33330, 50000, 66660, 100000, 133330, 200000, 400000},
    .efa   = {   0,    0,    0,     0,     0,     0,     0,      0,      0,      1,      2},
    .metal = {"metal-48xl", "metal-96xl"}};
inline constexpr Ladder m8in{
    .vcpus = {   2,    4,     8,    16,    32,    48,     64,     96,    128,    192,    384},
    .pods  = {  78,  118,   118,   394,   394,   590,   1010,   1010,   1010,   1514,    758},
    .mbps  = {3125, 6250, 12500, 25000, 50000, 75000, 100000, 150000, 200000, 300000, 600000},
    .efa   = {   0,    0,     0,     0,     0,     0,      0,      0,      0,      1,      2},
    .metal = {"metal-48xl", "metal-96xl"}};
inline constexpr Ladder m8ine{
    .vcpus = {   2,    4,     8,    16,    32,    48},
    .pods  = {  78,  118,   118,   394,   394,   590},
    .mbps  = {3125, 6250, 12500, 25000, 50000, 75000}};
inline constexpr Ladder m9g{
    .vcpus = {  1,    2,    4,    8,   16,    32,    48,    64,    96,    192},
    .pods  = { 40,   59,  118,  118,  394,   492,   590,  1010,  1514,   1514},
    .mbps  = {550, 1000, 2100, 4250, 8500, 17000, 25000, 34000, 50000, 100000},
    .efa   = {  0,    0,    0,    0,    0,     0,     0,     0,     0,      1},
    .metal = {"metal-48xl"}};
// clang-format on
}  // namespace ladder

}  // namespace poolwright::aws
