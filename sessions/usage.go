package sessions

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

// Usage is what one API message used. The same message can be recorded many times: once per
// content block, in forks, and relayed from a subagent. Its counts only grow, so the largest wins.
type Usage struct {
	// Message is a hash of the message's id.
	Message uint64
	// At is in Unix milliseconds.
	At int64
	// Active is the session's active time since the previous message, in milliseconds.
	Active int64
	Spend
}

// Spend is tokens of one model.
type Spend struct {
	Model  string
	Tokens Tokens
	// LongCacheWrite is the part of CacheWrite that is kept for an hour, at a higher price.
	LongCacheWrite int64
}

// Add adds to the counts or, with a sign of -1, takes from them.
func (s *Spend) Add(more Spend, sign int64) {
	s.Tokens.Input += sign * more.Tokens.Input
	s.Tokens.Output += sign * more.Tokens.Output
	s.Tokens.CacheWrite += sign * more.Tokens.CacheWrite
	s.Tokens.CacheRead += sign * more.Tokens.CacheRead
	s.LongCacheWrite += sign * more.LongCacheWrite
}

// FastSuffix marks a model that ran in fast mode, which has prices of its own.
const FastSuffix = "-fast"
