package sessions

import (
	"hash/fnv"
	"strings"
)

const syntheticModel = `"<synthetic>"`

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
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheWrite + u.CacheWrite, t.CacheRead + u.CacheRead}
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
	t := more.Tokens
	s.Tokens = s.Tokens.Plus(Tokens{sign * t.Input, sign * t.Output, sign * t.CacheWrite, sign * t.CacheRead})
	s.LongCacheWrite += sign * more.LongCacheWrite
}

// usageOf reads an assistant message. Model shares the line's memory.
func usageOf(message, fallbackID value) (u Usage, ok bool) {
	id, model, counts := fallbackID, value(""), value("")
	message.members(func(key string, v value) {
		switch key {
		case "id":
			id = v
		case "model":
			model = v
		case "usage":
			counts = v
		}
	})
	if !counts.isObject() || model == syntheticModel {
		return u, false
	}
	u.Message, u.Model = Hash(id.text()), model.text()
	counts.members(func(key string, v value) {
		switch key {
		case "input_tokens":
			u.Tokens.Input = v.count()
		case "output_tokens":
			u.Tokens.Output = v.count()
		case "cache_creation_input_tokens":
			u.Tokens.CacheWrite = v.count()
		case "cache_read_input_tokens":
			u.Tokens.CacheRead = v.count()
		case "cache_creation":
			u.LongCacheWrite = v.get("ephemeral_1h_input_tokens").count()
		case "speed":
			if v == `"fast"` {
				u.Model += FastSuffix
			}
		}
	})
	return u, true
}

// FastSuffix marks a model that ran in fast mode, which has prices of its own.
const FastSuffix = "-fast"

// addUsage folds the lines of one message into one Usage while they are adjacent.
func addUsage(list []Usage, u Usage) []Usage {
	if len(list) == 0 {
		u.Model = strings.Clone(u.Model)
		return append(list, u)
	}
	last := &list[len(list)-1]
	if u.Message == last.Message {
		last.Active += u.Active
		if u.Tokens.Total() >= last.Tokens.Total() {
			last.Tokens, last.LongCacheWrite = u.Tokens, u.LongCacheWrite
		}
		return list
	}
	if u.Model == last.Model {
		u.Model = last.Model
	} else {
		u.Model = strings.Clone(u.Model)
	}
	return append(list, u)
}

// Hash reduces an id to 64 bits, the same in every run.
func Hash(id string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(id))
	return h.Sum64()
}
