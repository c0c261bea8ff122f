// The formats of price files, which docs/prices.md describes. Each reader adds to `file`, or throws
// InputError.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "document/field.hpp"
#include "prices/price_file.hpp"
#include "prices/price_table.hpp"

namespace poolwright {

/// Any of them, told apart by content. `text` comes from decode_text.
PriceFile read_price_file(std::string_view text, const std::string& name, std::chrono::sys_days today);

std::span<const PriceColumn> own_table_columns();
void read_own_table(const CsvTable& csv, PriceFile& file);

std::span<const PriceColumn> skypilot_columns();
void read_skypilot(const CsvTable& csv, PriceFile& file);

std::span<const PriceColumn> gcloud_columns();
void read_gcloud_table(const CsvTable& csv, PriceFile& file);

// These take the records of a JSON reply, without its pages and wrappers.
using JsonRecords = std::span<const Field>;

void read_ec2_types(JsonRecords records, PriceFile& file);
void read_ec2_offerings(JsonRecords records, PriceFile& file);
void read_ec2_spot_history(JsonRecords records, PriceFile& file);
void read_gcp_machine_types(JsonRecords records, PriceFile& file);
void read_karpenter_gcp_prices(JsonRecords records, PriceFile& file);
void read_azure_retail(JsonRecords records, PriceFile& file, std::chrono::sys_days today);

/// A number, or a string that holds one, times 10^decimals, to the nearest whole. 0 if it is absent.
std::int64_t scaled_number(const Field& field, int decimals, std::int64_t most);

/// Dollars for an hour. Unset, and counted as passed over, if it is zero or absent.
std::optional<Money> json_price(const Field& field, PriceFile& file);

}  // namespace poolwright
