#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace poolwright {

/// The connected component of each vertex of an undirected graph, numbered from 0.
std::vector<std::size_t> components(std::size_t vertices,
                                    std::span<const std::pair<std::size_t, std::size_t>> edges);

}  // namespace poolwright
