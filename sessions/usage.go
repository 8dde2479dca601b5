package sessions

import (
	"cmp"

	"ccs/internal/order"
)

// Tokens counts what was sent to and received from the model.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheWrite int64 `json:"cacheWrite"`
	CacheRead  int64 `json:"cacheRead"`
}

// Total sums the four counts.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheWrite + t.CacheRead }

// Plus adds two counts.
func (t Tokens) Plus(more Tokens) Tokens {
	return Tokens{
		Input:      t.Input + more.Input,
		Output:     t.Output + more.Output,
		CacheWrite: t.CacheWrite + more.CacheWrite,
		CacheRead:  t.CacheRead + more.CacheRead,
	}
}

// Prompt sums what was sent to the model, whether it came from the cache or not.
func (t Tokens) Prompt() int64 { return t.Input + t.CacheWrite + t.CacheRead }

// Usage is one record of what a reply used. The same reply can be recorded many times: once per
// content block, in forks, and relayed from a subagent. ReplyKeys says which records belong together.
type Usage struct {
	// Message is a hash of the message's id. A reply that is billed in parts, such as an advisor's, has one for each part.
	Message uint64
	// FirstLine is a hash of the id of the reply's first line in its transcript. It tells apart replies that share a message id.
	FirstLine uint64
	// ReusesID is set if the reply before this one had the same message id, as with some gateways.
	ReusesID bool
	// Relayed is set for a copy of a subagent's message in its parent's transcript. It has no FirstLine.
	Relayed bool
	// At is in Unix milliseconds.
	At int64
	// Active is the session's active time since the previous message, in milliseconds.
	Active int64
	Spend
}

// LongPromptTokens is the size past which a request is marked as having a long prompt.
const LongPromptTokens = 100_000

// Tariff is everything about a request that decides what a token costs.
type Tariff struct {
	Model string
	// Fast is set for fast mode, and USOnly if the model had to run in the United States.
	Fast, USOnly bool
	// LongPrompt is set if the request sent more than LongPromptTokens.
	LongPrompt bool
}

// FastSuffix marks a model that ran in fast mode, in reports and in the settings.
const FastSuffix = "-fast"

// WebSearchModel stands in for the model of web searches that are recorded without their tokens.
const WebSearchModel = "web search"

// Name is the model's name, marked if it ran in fast mode.
func (t Tariff) Name() string {
	if t.Fast {
		return t.Model + FastSuffix
	}
	return t.Model
}

// Compare puts tariffs in a fixed order.
func (t Tariff) Compare(other Tariff) int {
	return cmp.Or(
		cmp.Compare(t.Model, other.Model),
		order.Bools(t.Fast, other.Fast),
		order.Bools(t.USOnly, other.USOnly),
		order.Bools(t.LongPrompt, other.LongPrompt),
	)
}

// Spend is what was used at one tariff.
type Spend struct {
	Tariff
	Tokens Tokens
	// LongCacheWrite is the part of CacheWrite that is kept for an hour, at a higher price.
	LongCacheWrite int64
	WebSearches    int64
}

// Add adds to the counts or, with a sign of -1, takes from them.
func (s *Spend) Add(more Spend, sign int64) {
	s.Tokens.Input += sign * more.Tokens.Input
	s.Tokens.Output += sign * more.Tokens.Output
	s.Tokens.CacheWrite += sign * more.Tokens.CacheWrite
	s.Tokens.CacheRead += sign * more.Tokens.CacheRead
	s.LongCacheWrite += sign * more.LongCacheWrite
	s.WebSearches += sign * more.WebSearches
}

// IsEmpty reports whether nothing was used.
func (s *Spend) IsEmpty() bool { return s.Tokens.Total() == 0 && s.WebSearches == 0 }

// Supersedes reports whether s is a more complete record of a reply than other. A reply's counts only grow while it streams.
// Ties are broken too, so that the order in which records are read never matters.
func (s *Spend) Supersedes(other *Spend) bool {
	if *s == *other {
		return false
	}
	order := cmp.Or(
		cmp.Compare(s.Tokens.Total(), other.Tokens.Total()),
		cmp.Compare(s.WebSearches, other.WebSearches),
		cmp.Compare(s.LongCacheWrite, other.LongCacheWrite),
		cmp.Compare(s.Tokens.Output, other.Tokens.Output),
		cmp.Compare(s.Tokens.CacheRead, other.Tokens.CacheRead),
		cmp.Compare(s.Tokens.CacheWrite, other.Tokens.CacheWrite),
		s.Compare(other.Tariff),
	)
	return order > 0
}
