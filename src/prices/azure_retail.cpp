// Azure's Retail Prices API, in which a Linux machine's hourly price is one of many for the same size.
#include <map>
#include <utility>

#include "prices/formats.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Why an item is not the price of a Linux machine by the hour. Empty if it is.
std::string_view why_not_linux_hourly(const Field& item) {
  const auto lower = [&](std::string_view key) { return lowercase(item[key].text()); };
  const auto mentions = [](std::string text, std::string_view word) {
    std::erase(text, ' ');  // Both `Cloud Services` and `CloudServices` are written.
    return text.find(word) != std::string::npos;
  };
  const std::string type = lower("type");
  const std::string product = lower("productName");
  const std::string size = lower("armSkuName");
  if (lower("serviceName") != "virtual machines") return "of other services";
  if (mentions(type, "devtest")) return "DevTest";
  if (type != "consumption" || item["reservationTerm"].has_content()) return "reservation or savings plan";
  if (mentions(product, "windows") || product.ends_with(" win")) return "Windows";
  if (mentions(product, "cloudservices")) return "Cloud Services";
  if (mentions(product, "dedicatedhost")) return "dedicated host";
  if (mentions(lower("skuName") + lower("meterName"), "lowpriority")) return "Low Priority";
  if (lower("unitOfMeasure") != "1 hour" || scaled_number(item["tierMinimumUnits"], 0, INT64_MAX) > 0)
    return "not by the hour";
  const bool is_size = size.starts_with("standard_") || size.starts_with("basic_");
  return is_size && size.find(' ') == std::string::npos ? "" : "of no VM size";
}

}  // namespace

void read_azure_retail(JsonRecords records, PriceFile& file, std::chrono::sys_days today) {
  // Around a change of price, the API lists the old one and the new.
  std::map<std::pair<Listing*, CapacityType>, std::string> starts;
  const std::string now = iso_day(today);
  for (const Field& item : records) {
    if (const Field currency = item["currencyCode"].required(); lowercase(currency.text()) != "usd") {
      currency.fail("bad-currency", cat("this price is in ", currency.text(), ", not US dollars"),
                    "fetch the prices again without currencyCode");
    }
    // It says when a price began, not when it was fetched, so it is no price_date.
    const std::string start = item["effectiveStartDate"].text().substr(0, now.size());
    if (const std::string_view reason = why_not_linux_hourly(item); !reason.empty() || start > now) {
      file.pass_over(reason.empty() ? "not yet in effect" : reason);
      continue;
    }
    const std::optional<Money> price = json_price(item["retailPrice"], file);
    if (!price) continue;

    const bool spot =
        lowercase(item["skuName"].text() + item["meterName"].text()).find("spot") != std::string::npos;
    const CapacityType capacity_type = spot ? CapacityType::spot : CapacityType::on_demand;
    PriceSheet& sheet = file.sheet(Cloud::azure, lowercase(item["armRegionName"].required().text()));
    Listing& listing = sheet.machines[item["armSkuName"].text()];
    std::string& latest = starts.try_emplace({&listing, capacity_type}, start).first->second;
    if (start != latest) file.pass_over("superseded");
    if (start < latest) continue;
    if (start > latest) listing.offering(capacity_type, "").price_per_hour.reset();
    latest = start;
    if (!listing.offer(capacity_type, "", *price)) file.pass_over("repeated at a higher price");
  }
}

}  // namespace poolwright
