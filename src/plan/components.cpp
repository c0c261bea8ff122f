#include "plan/components.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>

namespace poolwright {

std::vector<std::size_t> components(std::size_t vertices,
                                    std::span<const std::pair<std::size_t, std::size_t>> edges) {
  const boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> graph(edges.begin(), edges.end(),
                                                                                  vertices);
  std::vector<std::size_t> component(vertices);
  boost::connected_components(graph, component.data());
  return component;
}

}  // namespace poolwright
