package cost

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Unknown is the text of an estimate in which nothing has a price.
const Unknown = "unknown"

// Amount writes a sum of money without its currency. Only a small one keeps its cents, since these are estimates.
func Amount(amount float64) string {
	printer := message.NewPrinter(language.English)
	if math.Abs(amount) < 10 && amount != math.Round(amount) {
		return printer.Sprintf("%.2f", amount)
	}
	return printer.Sprintf("%.0f", math.Round(amount))
}

// String words the estimate, as in "420 to 910 USD".
func (e Estimate) String() string {
	switch {
	case e.IsZero():
		return ""
	case !e.Complete() && e.Least == 0:
		return Unknown
	case !e.Complete():
		return "at least " + Amount(e.Least) + " " + e.Currency
	}
	return between(Amount(e.Least), Amount(e.Most)) + " " + e.Currency
}

func between(least, most string) string {
	if least == most {
		return least
	}
	return least + " to " + most
}

// Gaps says in a sentence what the estimate leaves out, or is empty.
func (e Estimate) Gaps() string {
	var sentences []string
	if len(e.Unpriced) > 0 {
		sentences = append(sentences, "There is no price for "+strings.Join(e.Unpriced, ", ")+".")
	}
	if e.Unlimited {
		sentences = append(sentences, "A pool has no upper limit.")
	}
	return strings.Join(sentences, " ")
}

// Change is the cost before and after a request.
type Change struct {
	Before Estimate `json:"before"`
	After  Estimate `json:"after"`
}

// Plus returns the sum of two changes.
func (c Change) Plus(other Change) Change {
	return Change{Before: c.Before.Plus(other.Before), After: c.After.Plus(other.After)}
}

// Difference words the change, as in "+70 to +140 USD". It is empty for a new cluster, and if no priced part changes.
func (c Change) Difference() string {
	least, most := signed(c.After.Least-c.Before.Least), signed(c.After.Most-c.Before.Most)
	if c.Before.IsZero() || least == "0" && most == "0" {
		return ""
	}
	if c.After.Least-c.Before.Least > c.After.Most-c.Before.Most {
		least, most = most, least
	}
	difference := between(least, most) + " " + c.Before.Currency
	if c.Before.Unlimited != c.After.Unlimited || !slices.Equal(c.Before.Unpriced, c.After.Unpriced) {
		difference += " in what has a price"
	}
	return difference
}

func signed(amount float64) string {
	switch {
	case math.Abs(amount) < 0.005:
		return "0"
	case amount < 0:
		return "−" + Amount(-amount)
	}
	return "+" + Amount(amount)
}
