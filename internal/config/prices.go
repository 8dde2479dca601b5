package config

import (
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

var listPrices = []struct {
	models                   string
	input, output, cacheRead float64
}{
	{"fable-5-2 mythos-5-2", 8, 40, 0.20},
	{"fable-5-1 mythos-5-1", 10, 50, 0.25},
	{"fable-5 mythos-5", 10, 50, 1},
	{"opus-5-6 opus-5-5", 4, 20, 0.20},
	{"opus-5-5-fast", 8, 40, 0.40},
	{"opus-5 opus-4-8 opus-4-7 opus-4-6 opus-4-5", 5, 25, 0.50},
	{"opus-5-fast opus-4-8-fast", 10, 50, 1},
	{"opus-4-1 opus-4 opus-4-0 3-opus", 15, 75, 1.50},
	{"sonnet-5-6 sonnet-5-5", 2, 10, 0.10},
	{"sonnet-5", 2, 10, 0.20},
	{"sonnet-4-6 sonnet-4-5 sonnet-4 sonnet-4-0 3-7-sonnet 3-5-sonnet", 3, 15, 0.30},
	{"haiku-5-5", 0.10, 0.50, 0.01},
	{"haiku-4-5", 1, 5, 0.10},
	{"3-5-haiku", 0.80, 4, 0.08},
}

// Prices overrides the table, by model.
type Prices map[string]Price

// A cloud's prefix, a release date and a context size do not change the price.
var modelDecoration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^.*claude-|[-@]20\d{6}|-v\d(:\d)?|-latest|\[\w+\]`)
})

func (p Prices) of(model string) *Price {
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

// String never shows an unknown model as free.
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

// Rates is for one goroutine.
func (p Prices) Rates() Rates { return Rates{p, map[string]*Price{}} }

// Cost prices tokens.
func (r Rates) Cost(spend ...sessions.Spend) (cost Cost) {
	for _, s := range spend {
		price, looked := r.known[s.Model]
		if !looked {
			price = r.overrides.of(s.Model)
			r.known[s.Model] = price
		}
		if price == nil {
			cost = cost.Plus(Cost{Unpriced: []string{s.Model}})
			continue
		}
		read, write := price.Input/10, price.Input*1.25
		if price.CacheRead != nil {
			read = *price.CacheRead
		}
		if price.CacheWrite != nil {
			write = *price.CacheWrite
		}
		t, long := s.Tokens, min(s.LongCacheWrite, s.Tokens.CacheWrite)
		cost.USD += (float64(t.Input)*price.Input + float64(t.Output)*price.Output + float64(t.CacheRead)*read +
			float64(t.CacheWrite-long)*write + float64(long)*price.Input*2) / 1e6
	}
	return cost
}
