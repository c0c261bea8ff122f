#include "model/quantity.hpp"

#include "model/api_quantity.hpp"
#include "model/money.hpp"
#include "support/scenarios.hpp"

namespace poolwright::test {
namespace {

std::int64_t milli(const char* text) { return resources({{"cpu", text}}).at("cpu"); }
std::int64_t bytes(const char* text) { return resources({{"memory", text}}).at("memory"); }

TEST_CASE("a quantity is a decimal number with at most one suffix") {
  const std::vector<std::pair<const char*, std::int64_t>> cases = {
      {"1", 1000},   {"1.", 1000},      {".5", 500},  {"010", 10'000}, {"+2", 2000},
      {" 2 ", 2000}, {"250m", 250},     {"2000u", 2}, {"3000000n", 3}, {"1E3", 1'000'000},
      {"1e-1", 100}, {"1e+2", 100'000}, {"Gi", 0},    {".", 0}};
  for (const auto& one : cases) {
    CAPTURE(std::string(one.first));
    CHECK(milli(one.first) == one.second);
  }
}

TEST_CASE("decimal suffixes are powers of 1000, and binary ones of 1024") {
  std::int64_t decimal = 1;
  std::int64_t binary = 1;
  for (const auto& one :
       {std::pair{"1k", "1Ki"}, {"1M", "1Mi"}, {"1G", "1Gi"}, {"1T", "1Ti"}, {"1P", "1Pi"}, {"1E", "1Ei"}}) {
    decimal *= 1000;
    binary *= 1024;
    CHECK(bytes(one.first) == decimal);
    CHECK(bytes(one.second) == binary);
  }
}

TEST_CASE("what the API server refuses is not a quantity") {
  for (const std::string text :
       {"512K", "1ki", "1gi", "1GB", "1 Gi", "1e", "1e1.5", "0x10", "1_000", "", "1.2.3", "1,5"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_quantity(text).has_value());
  }
}

TEST_CASE("a negative quantity parses, but is no amount of a resource") {
  CHECK((parse_quantity("-1.5") == Quantity{-1500}));
  CHECK(refusal_of([] { milli("-1"); }) == "bad-quantity 0 cpu");
}

TEST_CASE("quantities round up and saturate") {
  CHECK(milli("0.0001") == 1);
  CHECK(milli("1e-2000000000") == 1);
  CHECK(bytes("100m") == 1);
  CHECK((parse_quantity("0.1Gi") == Quantity{107'374'182'400}));
  CHECK(bytes("9Ei") == INT64_MAX);
  CHECK(bytes("1e2000000000") == INT64_MAX);
}

TEST_CASE("a malformed quantity's remedy offers what was probably meant") {
  CHECK(quantity_remedy("640GB") == R"(write "640G" (decimal) or "640Gi" (binary))");
  CHECK(quantity_remedy("512K") == R"(write "512k" (decimal) or "512Ki" (binary))");
  CHECK(quantity_remedy("16 GiB") == R"(write "16Gi")");
  CHECK(quantity_remedy("500 m") == R"(write "500m")");
}

TEST_CASE("amounts print exactly, with the largest suffix that leaves an integer") {
  CHECK(format_amount("memory", bytes("1.5Gi")) == "1536Mi");
  CHECK(format_amount("memory", bytes("1000M")) == "1G");
  CHECK(format_amount("memory", bytes("0.5Ki")) == "512");
  CHECK(format_amount("cpu", 1500) == "1500m");
  CHECK(format_amount("cpu", 2000) == "2");
  CHECK(format_amount(gpu, 1024) == "1024");
  CHECK(format_dollars({17'624'000}) == "$17.624");
  CHECK(format_dollars({-500'000}) == "-$0.50");
  CHECK(format_dollars({1}) == "$0.000001");
}

TEST_CASE("a quantity prints in its own notation, with the largest suffix that leaves a whole number") {
  const QuantityTexts cases = {
      {"1.5Gi", "1536Mi"}, {"1000M", "1G"},    {"0.5Ki", "512"}, {"0.1Gi", "107374182400m"},
      {"1e-1", "100e-3"},  {"1500", "1500"},   {"2000", "2k"},   {"0.25", "250m"},
      {"0Gi", "0"},        {"15e8", "1500e6"}, {"1e0", "1"},     {"2E", "2E"},
      {"1024Pi", "1Ei"},   {"1.5Ki", "1536"}};
  for (const auto& [written, printed] : cases)
    CHECK(to_texts(parse_quantities({{"x", written}})).at("x") == printed);
}

TEST_CASE("a sum has the notation of its first term that is not zero, and may pass 64 bits") {
  ApiQuantities terms =
      parse_quantities({{"zero", "0"}, {"binary", "1Ki"}, {"decimal", "1024"}, {"huge", "4Ei"}});
  terms["zero"] += terms["binary"];
  CHECK(to_string(terms["zero"] += terms["decimal"]) == "2Ki");
  CHECK(to_string(terms["decimal"] += terms["binary"]) == "2048");
  CHECK(to_string(terms["huge"] * 100) == "400Ei");
}

}  // namespace
}  // namespace poolwright::test
