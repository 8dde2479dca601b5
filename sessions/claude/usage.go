package claude

import (
	"strings"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// syntheticModel marks an assistant message that the client wrote itself, such as an API error.
const syntheticModel = `"<synthetic>"`

// usageOf reads the tokens of an assistant message, if it has any. The Model shares the line's memory.
func usageOf(message, fallbackID rawjson.Value) (usage sessions.Usage, ok bool) {
	id := fallbackID
	var model, counts rawjson.Value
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
		return usage, false
	}
	usage.Message = text.Hash(id.Text())
	usage.Model = model.Text()
	counts.Members(func(key string, v rawjson.Value) {
		switch key {
		case "input_tokens":
			usage.Tokens.Input = v.Count()
		case "output_tokens":
			usage.Tokens.Output = v.Count()
		case "cache_creation_input_tokens":
			usage.Tokens.CacheWrite = v.Count()
		case "cache_read_input_tokens":
			usage.Tokens.CacheRead = v.Count()
		case "cache_creation":
			usage.LongCacheWrite = v.Get("ephemeral_1h_input_tokens").Count()
		case "speed":
			if v == `"fast"` {
				usage.Model += sessions.FastSuffix
			}
		}
	})
	return usage, true
}

// appendUsage adds a usage to the list, or merges it into the last one if both are of the same message.
func appendUsage(list []sessions.Usage, usage sessions.Usage) []sessions.Usage {
	if len(list) == 0 {
		usage.Model = strings.Clone(usage.Model)
		return append(list, usage)
	}
	last := &list[len(list)-1]
	if usage.Message == last.Message {
		last.Active += usage.Active
		if usage.Tokens.Total() >= last.Tokens.Total() {
			last.Tokens, last.LongCacheWrite = usage.Tokens, usage.LongCacheWrite
		}
		return list
	}
	// The name must be copied out of its line, unless an earlier copy can be shared.
	if usage.Model == last.Model {
		usage.Model = last.Model
	} else {
		usage.Model = strings.Clone(usage.Model)
	}
	return append(list, usage)
}

// addUsage notes an API message's tokens, and gives it the active time since the message before.
func (f factsReader) addUsage(message, fallbackID rawjson.Value, at int64, details *Details) {
	usage, found := usageOf(message, fallbackID)
	if !found {
		return
	}
	usage.At = at
	usage.Active = f.Unbilled
	f.Unbilled = 0
	details.Usage = appendUsage(details.Usage, usage)
}
