package claude

import (
	"strings"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

const syntheticModel = `"<synthetic>"`

// usageOf reads an assistant message. Model shares the line's memory.
func usageOf(message, fallbackID rawjson.Value) (u sessions.Usage, ok bool) {
	id, model, counts := fallbackID, rawjson.Value(""), rawjson.Value("")
	message.Members(func(key string, v rawjson.Value) {
		switch key {
		case "id":
			id = v
		case "model":
			model = v
		case "usage":
			counts = v
		}
	})
	if !counts.IsObject() || model == syntheticModel {
		return u, false
	}
	u.Message, u.Model = text.Hash(id.Text()), model.Text()
	counts.Members(func(key string, v rawjson.Value) {
		switch key {
		case "input_tokens":
			u.Tokens.Input = v.Count()
		case "output_tokens":
			u.Tokens.Output = v.Count()
		case "cache_creation_input_tokens":
			u.Tokens.CacheWrite = v.Count()
		case "cache_read_input_tokens":
			u.Tokens.CacheRead = v.Count()
		case "cache_creation":
			u.LongCacheWrite = v.Get("ephemeral_1h_input_tokens").Count()
		case "speed":
			if v == `"fast"` {
				u.Model += sessions.FastSuffix
			}
		}
	})
	return u, true
}

// addUsage folds the lines of one message into one Usage while they are adjacent.
func addUsage(list []sessions.Usage, u sessions.Usage) []sessions.Usage {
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
