// CSV, as a job table or a load and on through a verb, and as a price file.
#include "document/text.hpp"
#include "fuzz.hpp"
#include "prices/formats.hpp"

void poolwright::fuzz::try_input(std::string_view bytes) {
  outcome_of([&](const Control* control) {
    return ask_a_verb(read_small("in.csv", bytes, control), bytes, control);
  });
  outcome_of([&](const Control* /*control*/) {
    return read_price_file(decode_text(bytes, "prices"), "prices", {}).passed_over_counts();
  });
}
