// The order of the search, and how its work is shared out.
#include "plan/minimise.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "plan/dive.hpp"
#include "plan/greedy.hpp"
#include "plan/improve.hpp"
#include "plan/tree.hpp"

namespace poolwright {
double knob(const char* name, double fallback);

Minimum minimise(const Packing& packing, std::optional<Fleet> start, double effort, Workers& workers) {
  const auto share = [effort](double work) { return static_cast<std::int64_t>(work * effort); };
  std::optional<Fleet> best = std::move(start);
  const auto cost = [&] { return best ? cost_of(packing, *best) : INT64_MAX; };
  Budget budget(workers, share(knob("BROOT", 300e6)));
  const auto t0 = std::chrono::steady_clock::now();
  const auto log = [&](const char* what, double bound) {
    if (knob("TRACE", 0) > 0)
      std::fprintf(stderr, "[%zu items %zu bins] %s cost %.4f bound %.4f work %.1fM t %.3f\n",
                   packing.items.size(), packing.bins.size(), what, (double)cost() / 1e6, bound,
                   (double)budget.spent() / 1e6,
                   std::chrono::duration<double>(std::chrono::steady_clock::now() - t0).count());
  };

  Remainder remainder(packing);
  Fleet quick;
  if (complete_greedily(packing, remainder, quick, workers.monitor()) && cost_of(packing, quick) < cost())
    best = quick;
  log("greedy", 0);

  Relaxation relaxation(packing, budget);
  relaxation.seed(best.value_or(quick));
  const Relaxation::Goal goal{.tolerance = knob("TOL", 1e-4), .steps = share(knob("STEPS", 2e7))};
  const auto root = relaxation.solve(Remainder(packing), {}, goal);
  log("root", (double)root.bound.nanos / 1e9);

  budget.renew(share(knob("BDIVE", 100e6)));
  if (auto fleet = dive(relaxation, root.mix, {}, cost())) best = std::move(fleet);
  log("dive", root.cost);

  Tree tree(relaxation, root,
            {.tolerance = knob("TREETOL", 0), .steps = (std::int64_t)knob("TREESTEPS", 2e5)});
  budget.renew(share(knob("BTREE1", 5e6)));
  tree.grow(best, 100000);
  log("tree", (double)tree.lower_bound() / 1e6);

  budget.renew(share(knob("BLNS", 50e6)));
  if (best) improve(packing, root.bound.duals, tree.lower_bound(), *best, budget);
  log("lns", 0);

  budget.renew(share(knob("BTREE2", 50e6)));
  tree.grow(best, 100000);
  log("tree", (double)tree.lower_bound() / 1e6);

  const std::int64_t bound = std::min(tree.lower_bound(), cost());
  return {std::move(best), bound, tree.proof(bound), root.bound.duals.items};
}

}  // namespace poolwright
