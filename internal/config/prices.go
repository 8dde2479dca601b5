package config

import (
	"fmt"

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

// Prices overrides the table, by model.
type Prices map[string]Price

// lookUp returns the price of a tariff's tokens, or nil for an unknown model.
// An override is taken as it is, whatever the region and the length of the prompt.
func (p Prices) lookUp(tariff sessions.Tariff) *Price {
	name := shortName(tariff.Model)
	listed := findListPrice(name)
	if tariff.Fast {
		if price := p.override(tariff.Model+sessions.FastSuffix, name+sessions.FastSuffix); price != nil {
			return price
		}
		if listed != nil && listed.fastFactor != 0 {
			return listed.priceAt(tariff)
		}
	}
	if price := p.override(tariff.Model, name); price != nil {
		return price
	}
	if listed == nil {
		return nil
	}
	return listed.priceAt(tariff)
}

// override returns the user's price under a model's name as it was recorded, or else under its plain name.
func (p Prices) override(recorded, short string) *Price {
	for _, name := range []string{recorded, "claude-" + short} {
		if price, ok := p[name]; ok {
			return &price
		}
	}
	return nil
}

// Rates prices tokens, and looks each tariff up only once.
type Rates struct {
	overrides Prices
	known     map[sessions.Tariff]*Price
}

// Rates returns a calculator for these prices. It is not safe for several goroutines.
func (p Prices) Rates() Rates { return Rates{overrides: p, known: map[sessions.Tariff]*Price{}} }

// Cost adds up what tokens and web searches cost.
func (r Rates) Cost(spend ...sessions.Spend) (cost sessions.Cost) {
	for _, s := range spend {
		cost.USD += float64(s.WebSearches) * webSearchPrice
		if s.Model == sessions.WebSearchModel {
			continue
		}
		price, isKnown := r.known[s.Tariff]
		if !isKnown {
			price = r.overrides.lookUp(s.Tariff)
			r.known[s.Tariff] = price
		}
		if price == nil {
			cost = cost.Plus(sessions.Cost{Unpriced: []string{s.Name()}})
			continue
		}
		cost.USD += price.dollars(s)
	}
	return cost
}
