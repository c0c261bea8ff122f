package poolwright

import (
	"fmt"
	"math/big"
	"strings"
)

// Money is an exact number of millionths of a US dollar.
type Money int64

// Dollar is the unit to write amounts in, as in 5000 * poolwright.Dollar.
const Dollar Money = 1_000_000

// Dollars is the nearest float64.
func (m Money) Dollars() float64 { return float64(m) / float64(Dollar) }

// String is exact, with at least two decimals: "$2.012".
func (m Money) String() string {
	digits := big.NewRat(int64(m), int64(Dollar)).FloatString(6)
	digits = digits[:len(digits)-4] + strings.TrimRight(digits[len(digits)-4:], "0")
	return strings.Replace("$"+digits, "$-", "-$", 1)
}

// MarshalJSON writes dollars.
func (m Money) MarshalJSON() ([]byte, error) {
	return []byte(strings.Replace(m.String(), "$", "", 1)), nil
}

// UnmarshalJSON reads dollars.
func (m *Money) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	amount, ok := new(big.Rat).SetString(string(text))
	if !ok || !amount.Mul(amount, big.NewRat(int64(Dollar), 1)).IsInt() || !amount.Num().IsInt64() {
		return fmt.Errorf("poolwright: %s is not a whole number of millionths of a dollar", text)
	}
	*m = Money(amount.Num().Int64())
	return nil
}
