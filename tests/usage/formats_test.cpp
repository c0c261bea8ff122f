#include <doctest/doctest.h>

#include <string>

#include "support/random.hpp"
#include "usage/measured.hpp"

namespace poolwright::test::measured {
namespace {

std::string scraped(std::string_view metric, std::string_view labels, std::string_view value) {
  return cat("DCGM_FI_", metric, '{', labels, "} ", value, '\n');
}

std::string range_reply(std::string_view labels, std::string_view values) {
  return cat(R"({"status":"success","data":{"resultType":"matrix","result":[{"metric":{)", labels,
             R"(},"values":[)", values, "]}]}}");
}

constexpr std::string_view util_of_a = R"("__name__":"DCGM_FI_DEV_GPU_UTIL","UUID":"a")";

TEST_CASE("a metric's name says whether 1 is a hundredth or all") {
  CHECK(gpus_in(scraped("DEV_GPU_UTIL", R"(UUID="a")", "1")) == "a - 1");
  CHECK(gpus_in(scraped("PROF_GR_ENGINE_ACTIVE", R"(UUID="a")", "1")) == "a - 100");
  CHECK(fault_in(scraped("PROF_GR_ENGINE_ACTIVE", R"(UUID="a")", "55")).starts_with("bad-unit 1"));
  // The share of time that memory is busy is not the GPU's.
  CHECK(fault_in(scraped("DEV_MEM_COPY_UTIL", R"(UUID="a")", "55")).starts_with("no-utilization"));
}

TEST_CASE("without a unit, all the values of a column decide it together") {
  const std::string low = "time,uuid,utilization\n0,a,0.5\n60,a,1\n";
  CHECK(gpus_in(low) == "a - 75");
  CHECK(gpus_in(usage_of({low, "time,uuid,utilization\n0,b,40\n"})) == "a - 1, b - 40");
  CHECK(gpus_in(low, {.unit = UtilizationUnit::percent}) == "a - 1");
  CHECK(join(usage_of({low}).basis.assumptions) == Containing{"as a ratio from 0 to 1"});
}

TEST_CASE("the exporter's own pod is never a workload") {
  const auto held = [](std::string_view labels) {
    return gpus_in(scraped("DEV_GPU_UTIL", cat(R"(UUID="a",)", labels), "9"));
  };
  CHECK(held(R"(namespace="ml",pod="train-0")") == "a ml/train 9");
  CHECK(held(R"(pod_namespace="ml",pod_name="train-0")") == "a ml/train 9");
  CHECK(held(R"(namespace="ops",pod="nvidia-dcgm-exporter-x7k2p")") == "a - 9");
  CHECK(
      held(
          R"(namespace="ops",pod="mon-x7k2p",exported_namespace="ml",exported_pod="web-7c9d8f6b54-x2k9p")") ==
      "a ml/web 9");
  CHECK(held(R"(namespace="",pod="")") == "a - 9");
  // One series shows which pod is the exporter's, whatever it is called.
  CHECK(gpus_in(scraped("DEV_GPU_UTIL", R"(UUID="a",namespace="ops",pod="mon-1")", "0") +
                scraped("DEV_GPU_UTIL",
                        R"(UUID="b",namespace="ops",pod="mon-1",exported_namespace="ml",exported_pod="x")",
                        "9")) == "a - 0, b ml/x 9");
}

TEST_CASE("MIG slices share a UUID, and their GPU_UTIL is a false zero") {
  const std::string small =
      R"(UUID="a",modelName="NVIDIA A100-SXM4-40GB",GPU_I_ID="7",GPU_I_PROFILE="1g.5gb")";
  const std::string large =
      R"(UUID="a",modelName="NVIDIA A100-SXM4-40GB",GPU_I_ID="1",GPU_I_PROFILE="3g.20gb")";
  const std::string zeros = scraped("DEV_GPU_UTIL", small, "0") + scraped("DEV_GPU_UTIL", large, "0");
  const Usage report = usage_of({zeros + scraped("PROF_GR_ENGINE_ACTIVE", small, "0.2") +
                                 scraped("PROF_GR_ENGINE_ACTIVE", large, "0.6")},
                                {.interval_seconds = 7 * 3600});
  CHECK(gpus_in(report) == "a - 60, a - 20");
  CHECK(report.total.gpu_hours.value() == doctest::Approx(4));
  CHECK(report.total.mean_utilization == doctest::Approx((0.2 + 3 * 0.6) / 4));
  CHECK(fault_in(zeros).starts_with("no-utilization"));
}

TEST_CASE("a shared GPU's reading comes once for each pod, and counts once") {
  const Usage report = usage_of({scraped("DEV_GPU_UTIL", R"(UUID="a",namespace="n",pod="x")", "60") +
                                 scraped("DEV_GPU_UTIL", R"(UUID="a",namespace="n",pod="y")", "60")},
                                {.interval_seconds = 3600});
  CHECK(gpus_in(report) == "a n/x 60");
  CHECK(report.total.gpu_hours == 1);
  CHECK(figures_of(report.workloads, "n/y").gpu_hours == 0.5);
  CHECK(figures_of(report.namespaces, "n").gpu_hours == 1);
}

TEST_CASE("blanks, NaN and infinities are absent, not zero and not huge") {
  for (const char* blank : {"2147483632", "2147483634", "9223372036854775794", "9.223372036854776e+18",
                            "140737488355328", "NaN", "+Inf", "-Inf", "-1"}) {
    CAPTURE(blank);
    const std::string values = cat(R"([0,"80"],[3600,")", blank, R"("],[7200,"40"])");
    const Usage report = usage_of({range_reply(util_of_a, values),
                                   range_reply(R"("__name__":"DCGM_FI_DEV_FB_USED","UUID":"a")", values)});
    CHECK(gpus_in(report) == "a - 60");
    CHECK(report.total.gpu_hours == 2);
    CHECK(report.total.peak_memory_mib == 80);
    CHECK(join(report.warnings) == Containing{"not counted as zero: 2 readings"});
  }
}

TEST_CASE("a scrape's labels may hold any text, and its samples a time") {
  CHECK(gpus_in("# HELP x\nDCGM_FI_DEV_GPU_UTIL{note=\"a\\\"}, b\",UUID=\"a\",} 1e1\n") == "a - 10");
  CHECK(gpus_in("{\"DCGM_FI_DEV_GPU_UTIL\",UUID=\"a\"} 10\n") == "a - 10");
  // Milliseconds in the older format, and seconds in OpenMetrics.
  CHECK(usage_of({scraped("DEV_GPU_UTIL", R"(UUID="a")", "5 1700000000000")}).start_seconds == 1.7e9);
  CHECK(usage_of({scraped("DEV_GPU_UTIL", R"(UUID="a")", "5 1700000000") + "# EOF\n"}).start_seconds ==
        1.7e9);
  const std::string one = scraped("DEV_GPU_UTIL", R"(UUID="a")", "10");
  CHECK(gpus_in(one + scraped("DEV_GPU_UTIL", R"(UUID="a")", "30")) == "a - 20");
  CHECK(fault_in(one + scraped("DEV_GPU_UTIL", R"(UUID="b")", "ten")).starts_with("bad-sample 2"));
}

TEST_CASE("replies that overlap, or come out of order, give each moment once") {
  const Usage report = usage_of({range_reply(util_of_a, R"([3600,"20"],[7200,"90"])"),
                                 range_reply(util_of_a, R"([0,"10"],[3600,"20"])")});
  CHECK(gpus_in(report) == "a - 40");
  CHECK(report.total.gpu_hours == 3);
  CHECK(report.warnings.empty());
}

TEST_CASE("a reply that is an error, empty or cut short is refused") {
  CHECK(fault_in(R"({"status":"error","errorType":"timeout","error":"too slow"})")
            .starts_with("prometheus-error"));
  CHECK(fault_in(R"({"status":"success","data":{"resultType":"matrix","result":[]}})")
            .starts_with("empty-reply"));
  const std::string whole = range_reply(util_of_a, R"([0,"10"],[30,"20"])");
  CHECK(fault_in(whole.substr(0, whole.size() - 9)).starts_with("bad-json"));
  CHECK(fault_in(range_reply(util_of_a, R"([0,"ten"])")).starts_with("bad-sample"));
}

TEST_CASE("nvidia-smi's logs are read with or without units and a header") {
  const std::string rows =
      "2026/01/03 10:00:00.000, 0, 80 %, 1000 MiB\n2026/01/03 10:00:00.002, 1, [N/A], 5 MiB\n"
      "2026/01/03 10:00:05.000, 0, 20 %, 3000 MiB\n2026/01/03 10:00:05.002, 1, 10 %, 5 MiB\n";
  const std::string header = "timestamp, index, utilization.gpu [%], memory.used [MiB]\n";
  for (const std::string& log : {header + rows, rows, cat(header, rows, header)}) {
    CHECK(gpus_in(log) == "f1/0 - 50, f1/1 - 10");
    CHECK(usage_of({log}).total.peak_memory_mib == 3000);
  }
  CHECK(gpus_in(header + "2026/01/03 10:00:00.000, 0, 1, 1000\n") == "f1/0 - 1");
  CHECK(fault_in(header + "2026/01/03 10:00:00.000, 0, busy, 1\n").starts_with("bad-number 2"));
}

TEST_CASE("a table may have a column for each GPU, or names of its own") {
  CHECK(gpus_in("Time;GPU 0;GPU 1\n2026-03-01 10:00:00;10,5 %;\n2026-03-01 10:01:00;29,5 %;70 %\n") ==
        "GPU 0 - 20, GPU 1 - 70");
  const std::string own = "at,card,load1\n0,a,30\n60,a,50\n";
  CHECK(gpus_in(own, {.columns = {{"time", "at"}, {"uuid", "card"}, {"utilization", "3"}}}) == "a - 40");
  CHECK(fault_in(own, {.columns = {{"time", "at"}, {"utilization", "busy"}}}).starts_with("missing-column"));
  CHECK(fault_in(own, {.columns = {{"when", "at"}}}).starts_with("bad-option"));
  CHECK(fault_in("time,uuid,utilization\n01/02/2026 10:00,a,5\n").starts_with("ambiguous-date 2"));
}

TEST_CASE("where a stream is cut changes nothing") {
  // Each is longer than the blocks in which streams are passed on.
  std::string values = R"([0,"1"])";
  std::string table = "time,uuid,utilization\r\n";
  std::string scrapes;
  for (int k = 1; k < 7000; ++k) {
    values += cat(",[", 30 * k, ",\"", k % 97, ".5\"]");
    table += cat(30 * k, ",\"a\",", k % 97, ".5\r\n");
    scrapes += scraped("DEV_GPU_UTIL", R"(UUID="a")", cat(k % 97, ".5"));
  }
  Random random(1);
  const Scenario scenario = read_scenario({});
  for (const std::string& text : {range_reply(util_of_a, values), table, scrapes}) {
    Metrics whole;
    Metrics pieces;
    whole.feed("f", text, true);
    for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
      size = random.between(0, 5000);
      pieces.feed("f", std::string_view(text).substr(at, size), at + size >= text.size());
    }
    const Usage report = usage(scenario, whole);
    CHECK(report.total.readings >= 6999);
    CHECK(to_json(usage(scenario, pieces)) == to_json(report));
  }
}

TEST_CASE("metrics that are incomplete give no report") {
  const Scenario scenario = read_scenario({});
  Metrics metrics;
  metrics.feed("f", scraped("DEV_GPU_UTIL", R"(UUID="a")", "1"), false);
  CHECK(refusal_of([&] { usage(scenario, metrics); }).starts_with("unended-stream"));
  CHECK_THROWS_AS(metrics.feed("f", scraped("DEV_GPU_UTIL", R"(UUID="a")", "x"), true), InputError);
  CHECK(refusal_of([&] { usage(scenario, metrics); }).starts_with("spoilt-metrics"));
}

TEST_CASE("columns of one name are several GPUs, and those that are left out are named") {
  const Usage report = usage_of({"Time,GPU 0,GPU 0,GPU 0 memory\n0,10%,90%,5%\n3600,30%,70%,5%\n"});
  CHECK(gpus_in(report) == "GPU 0 - 20, GPU 0 (2) - 80");
  CHECK(report.total.gpu_hours == 4);
  CHECK(join(report.basis.assumptions) == Containing{R"(utilisation: "GPU 0 memory")"});
  CHECK(usage_of({"time,gpu_util,gpu_util\n0,10,90\n3600,30,70\n"}).total.gpu_hours == 4);
}

TEST_CASE("a spreadsheet's numbers are not misread") {
  const auto peak = [](std::string_view cells) {
    return usage_of({cat("time;utilization;memory_used_mib\n0;", cells, '\n')}).total.peak_memory_mib;
  };
  CHECK(peak("12,5;7.140") == 7140);
  CHECK(peak("12;7.140 MiB") == 7140);
  CHECK(peak("12;1.500 GiB") == 1536);
  CHECK(peak("12.5;512.375") == 512.375);
  CHECK(fault_in("time,utilization\n46095.375,5\n46095.37569,5\n").starts_with("ambiguous-date 2"));
  CHECK(usage_of({"time,utilization\n46095.5,5\n46096,5\n"}).end_seconds == 46096.5);
}

TEST_CASE("nvidia-smi's messages are passed over, and its screens are refused for what they are") {
  const Usage report =
      usage_of({"index, utilization.gpu [%]\n0, 80 %\nUnable to determine the device handle\n0, 20 %\n"});
  CHECK(gpus_in(report) == "f1/0 - 50");
  CHECK(join(report.warnings) == Containing{"messages are left out"});
  CHECK(fault_in("# gpu  pwr  sm  mem  enc\n# Idx  W  %  %  %\n  0  43  50  10  0\n")
            .starts_with("unknown-columns"));
  CHECK(fault_in("Mon Mar  2\n+---+\n| NVIDIA-SMI 550.54 |\n").starts_with("unknown-columns"));
}

}  // namespace
}  // namespace poolwright::test::measured
