#include "document/csv.hpp"

#include <doctest/doctest.h>
#include <poolwright/error.hpp>

#include <array>
#include <string>
#include <vector>

#include "document/csv_numbers.hpp"

namespace poolwright {
namespace {

using Grid = std::vector<std::vector<std::string>>;

CsvTable table_of(const std::string& text) {
  return read_csv(text, "t.csv", std::vector<std::string>{"job_name", "cost"});
}

Grid rows_of(const std::string& text) {
  Grid grid;
  for (const CsvRow& row : table_of(text).rows) {
    grid.emplace_back();
    for (const CsvCell& cell : row) grid.back().push_back(cell.text);
  }
  return grid;
}

constexpr std::array<std::size_t, 2> both_columns = {0, 1};

/// The first cell of `row`. The second can show which decimal mark the table uses.
std::int64_t micros(const std::string& row, const std::string& header = "cost;other\n") {
  const CsvTable table = table_of(header + row);
  return CsvNumbers(table, both_columns).micro_dollars(table.rows.at(0), 0).value_or(-1);
}

std::int64_t whole(const std::string& row, const std::string& header = "cost;other\n") {
  const CsvTable table = table_of(header + row);
  return CsvNumbers(table, both_columns).whole(table.rows.at(0), 0, 0, 10'000'000).value_or(-1);
}

#define CHECK_REFUSED(call, part) CHECK_THROWS_WITH_AS(call, doctest::Contains(part), InputError)

TEST_CASE("quoted cells hold delimiters, quotes and line breaks, and every cell knows its place") {
  const std::string text = "job_name,cost\n\"a,\"\"b\"\"\nc\",1\né 5\" , \"2\" ";
  CHECK(rows_of(text) == Grid{{"a,\"b\"\nc", "1"}, {"é 5\"", "2"}});
  const CsvTable table = table_of(text);
  CHECK(table.rows[0][0].line == 2);
  CHECK(table.rows[0][1].line == 3);
  CHECK(table.rows[0][1].column == 4);
  CHECK(table.rows[1][1].column == 8);  // é is one character.
}

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string text : {
           "job_name;cost\na;1\nb;\n",
           "job_name\tcost\na\t1\nb\t\n",
           "job_name|cost\na|1\nb|",
           "sep=:\njob_name:cost\na:1\nb:\n",
           "\"Costs; by job, day, team\n\ncost,in USD\nJob Name,COST\na,1\nb,\n",
           "job_name,cost\n\na,1\n  \n,\n# a note, \"unclosed\nb,\n,,,\n",
           "job_name,cost,\na,1,\nb,,\n",
           "job_name,cost\na,1,\nb,,\n",
           "job_name,cost\na,1\njob_name,cost\nb,\n",
           "```csv\njob_name,cost\n\u00A0a ,=\"1\"\nb,\"\"\n```\n",
       }) {
    INFO(text);
    CHECK(rows_of(text) == Grid{{"a", "1"}, {"b", ""}});
  }
}

TEST_CASE("columns are found whatever their case and spacing, but not twice") {
  const CsvTable table = table_of("Cost , jobName,x,X\n");
  CHECK(table.find_column("cost") == 0);
  CHECK(table.find_column("job_name") == 1);
  CHECK_FALSE(table.find_column("job"));
  CHECK_REFUSED(static_cast<void>(table.find_column("x")), "t.csv:1:18: error[duplicate-column]");
}

TEST_CASE("a malformed table is refused at the cell at fault") {
  CHECK_REFUSED(table_of("job_name,cost\na,\"1\nb,2\n"), "t.csv:2:3: error[bad-csv]: the quote");
  CHECK_REFUSED(table_of("job_name,cost\n\"a\"b,1\n"), "t.csv:2:1: error[bad-csv]: there is text after");
  CHECK_REFUSED(table_of("job_name,cost\na,1\nb\n"), "t.csv:3:1: error[ragged-row]: cost:");
  CHECK_REFUSED(table_of("job_name,cost\na,1,5\n"), "t.csv:2:5: error[ragged-row]");
  // An unquoted decimal comma has pushed the 5 into the column for notes.
  CHECK_REFUSED(table_of("job_name,cost,note\na,1,\nb,1,5,\n"), "t.csv:3:7: error[ragged-row]");
  CHECK_REFUSED(table_of("a,1,2,3\njob_name,cost,x,y\nz,1,2,3\n"),
                "t.csv:1:1: error[bad-csv]: this row is above");
}

TEST_CASE("dollars are read exactly in any unambiguous spelling") {
  for (const std::string cell : {"0.096", "0,096", ".096", "$0.096", "$ 0.096", "0,096\u00A0$", "USD 0.096",
                                 "9.6E-02", "0.09600000000000001"}) {
    INFO(cell);
    CHECK(micros(cell + ";") == 96'000);
  }
  for (const std::string cell : {"1,234.5", "1.234,5", "1 234,5", "1\u202F234,5", "1'234.50", "1234.500"}) {
    INFO(cell);
    CHECK(micros(cell + ";") == 1'234'500'000);
  }
  CHECK(micros("0.0000015;") == 2);
  CHECK(micros("0.00000149;") == 1);
  CHECK(micros("-$2;") == -2'000'000);
  CHECK(micros("1e300;") == INT64_MAX);
  CHECK(micros("N/A;") == -1);
  for (const std::string cell : {"€1", "1.2.3", "12,34.5", "$", "-", ".", "1e", "0x10", "inf", "1 2", "5%"}) {
    INFO(cell);
    CHECK_REFUSED(micros(cell + ";"), "error[bad-number]");
  }
}

TEST_CASE("three digits after one separator are decimals only if the table shows that mark to be decimal") {
  CHECK(micros("1,006;0,5") == 1'006'000);
  CHECK(micros("1.006;0.5") == 1'006'000);
  CHECK(micros("1.006,", "cost,other\n") == 1'006'000);
  CHECK_REFUSED(micros("1,006;"), "write \"1,0060\" for decimals or \"1006\" for thousands");
  CHECK_REFUSED(micros("1.006;0,5"), "error[ambiguous-number]");
  CHECK_REFUSED(micros("1,006;0.5"), "error[ambiguous-number]");
  CHECK_REFUSED(micros("\"1,006\",", "cost,other\n"), "error[ambiguous-number]");
}

TEST_CASE("a whole number may have thousands separators or a zero fraction") {
  CHECK(whole("8.0;") == 8);
  CHECK(whole("1.6E+06;") == 1'600'000);
  CHECK(whole("1.179.648;") == 1'179'648);
  CHECK(whole("16.384;") == 16'384);
  CHECK(whole("8.000;0,5") == 8000);
  CHECK(whole("8.000;0.5") == 8);
  CHECK(whole("\"8,000\",", "cost,other\n") == 8000);
  CHECK_REFUSED(whole("8.000;"), "error[ambiguous-number]");
  CHECK_REFUSED(whole("1.125;0.5"), "error[bad-number]");
  CHECK_REFUSED(whole("0,5;"), "error[bad-number]");
  CHECK_REFUSED(whole("8 GiB;"), "error[bad-number]");
  CHECK_REFUSED(whole("-1;"), "error[out-of-range]");
  CHECK_REFUSED(whole("99999999999999999999999;"), "error[out-of-range]");
}

}  // namespace
}  // namespace poolwright
