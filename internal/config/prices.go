package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"ccs/sessions"
)

// PricesDate is when the table was last checked against Anthropic's price list and the client's own figures.
const PricesDate = "2027-01-02"

// Price is in US dollars for a million tokens.
type Price struct {
	Input  float64 `toml:"input"`
	Output float64 `toml:"output"`
	// CacheRead defaults to a tenth of Input, and CacheWrite to a quarter more than it.
	CacheRead  *float64 `toml:"cache_read"`
	CacheWrite *float64 `toml:"cache_write"`
}

// String spells the price as `ccs settings` takes it.
func (p Price) String() string {
	text := fmt.Sprint(p.Input, ",", p.Output)
	if p.CacheRead != nil {
		text += fmt.Sprint(",", *p.CacheRead)
	}
	if p.CacheRead != nil && p.CacheWrite != nil {
		text += fmt.Sprint(",", *p.CacheWrite)
	}
	return text
}

// dollars returns what one model's tokens cost at this price.
func (p *Price) dollars(spend sessions.Spend) float64 {
	readPrice := p.Input / 10
	if p.CacheRead != nil {
		readPrice = *p.CacheRead
	}
	writePrice := p.Input * 1.25
	if p.CacheWrite != nil {
		writePrice = *p.CacheWrite
	}
	tokens := spend.Tokens
	// A write to the one-hour cache costs twice as much as input.
	longWrites := min(spend.LongCacheWrite, tokens.CacheWrite)
	shortWrites := tokens.CacheWrite - longWrites
	total := float64(tokens.Input)*p.Input +
		float64(tokens.Output)*p.Output +
		float64(tokens.CacheRead)*readPrice +
		float64(shortWrites)*writePrice +
		float64(longWrites)*p.Input*2
	return total / 1e6
}

// listPrices are Anthropic's. Each row names its models without "claude-", separated by spaces.
var listPrices = []struct {
	models                   string
	input, output, cacheRead float64
}{
	{models: "fable-5-2 mythos-5-2", input: 8, output: 40, cacheRead: 0.20},
	{models: "fable-5-1 mythos-5-1", input: 10, output: 50, cacheRead: 0.25},
	{models: "fable-5 mythos-5", input: 10, output: 50, cacheRead: 1},
	{models: "opus-5-6 opus-5-5", input: 4, output: 20, cacheRead: 0.20},
	{models: "opus-5-5-fast", input: 8, output: 40, cacheRead: 0.40},
	{models: "opus-5 opus-4-8 opus-4-7 opus-4-6 opus-4-5", input: 5, output: 25, cacheRead: 0.50},
	{models: "opus-5-fast opus-4-8-fast", input: 10, output: 50, cacheRead: 1},
	{models: "opus-4-1 opus-4 opus-4-0 3-opus", input: 15, output: 75, cacheRead: 1.50},
	{models: "sonnet-5-6 sonnet-5-5", input: 2, output: 10, cacheRead: 0.10},
	{models: "sonnet-5", input: 2, output: 10, cacheRead: 0.20},
	{models: "sonnet-4-6 sonnet-4-5 sonnet-4 sonnet-4-0 3-7-sonnet 3-5-sonnet", input: 3, output: 15, cacheRead: 0.30},
	{models: "haiku-5-5", input: 0.10, output: 0.50, cacheRead: 0.01},
	{models: "haiku-4-5", input: 1, output: 5, cacheRead: 0.10},
	{models: "3-5-haiku", input: 0.80, output: 4, cacheRead: 0.08},
}

// Prices overrides the table, by model.
type Prices map[string]Price

// modelDecoration matches the parts of a name that do not change the price: a cloud's prefix, a release date and a context size.
var modelDecoration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^.*claude-|[-@]20\d{6}|-v\d(:\d)?|-latest|\[\w+\]`)
})

// lookUp returns a model's override, or else its list price. It returns nil for an unknown model.
func (p Prices) lookUp(model string) *Price {
	if price, ok := p[model]; ok {
		return &price
	}
	name := modelDecoration().ReplaceAllString(strings.ToLower(model), "")
	if price, ok := p["claude-"+name]; ok {
		return &price
	}
	for _, row := range listPrices {
		if slices.Contains(strings.Fields(row.models), name) {
			return &Price{Input: row.input, Output: row.output, CacheRead: &row.cacheRead}
		}
	}
	return nil
}

// Cost is an estimate at list prices.
type Cost struct {
	USD float64
	// Unpriced names the models whose tokens USD leaves out.
	Unpriced []string
}

// String formats the cost. It never shows an unknown model as free: "$3.00+" means that some tokens have no price.
func (c Cost) String() string {
	switch {
	case c.Unpriced == nil:
		return "$" + humanize.FormatFloat("#,###.##", c.USD)
	case c.USD == 0:
		return "unpriced"
	}
	return Cost{USD: c.USD}.String() + "+"
}

// Plus adds two costs.
func (c Cost) Plus(other Cost) Cost {
	c.USD += other.USD
	for _, model := range other.Unpriced {
		if at, found := slices.BinarySearch(c.Unpriced, model); !found {
			c.Unpriced = slices.Insert(slices.Clone(c.Unpriced), at, model)
		}
	}
	return c
}

// Rates prices tokens, and looks each model up only once.
type Rates struct {
	overrides Prices
	known     map[string]*Price
}

// Rates returns a calculator for these prices. It is not safe for several goroutines.
func (p Prices) Rates() Rates { return Rates{overrides: p, known: map[string]*Price{}} }

// Cost adds up what the tokens of each model cost.
func (r Rates) Cost(spend ...sessions.Spend) (cost Cost) {
	for _, s := range spend {
		price, isKnown := r.known[s.Model]
		if !isKnown {
			price = r.overrides.lookUp(s.Model)
			r.known[s.Model] = price
		}
		if price == nil {
			cost = cost.Plus(Cost{Unpriced: []string{s.Model}})
			continue
		}
		cost.USD += price.dollars(s)
	}
	return cost
}
