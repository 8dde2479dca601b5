package claude

import (
	"cmp"
	"strings"

	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// syntheticModel marks an assistant message that the client wrote itself, such as an API error.
const syntheticModel = `"<synthetic>"`

// advisorIteration is the type of a request that the server made to an advisor.
const advisorIteration = `"advisor_message"`

// billedReply is a reply's id and its "usage" object. It shares its line's memory.
type billedReply struct {
	// message is a hash of the id.
	message uint64
	// spend is the top-level counts, which leave out advisors.
	spend sessions.Spend
	// iterations lists the requests that the server made for the reply.
	iterations rawjson.Value
}

// usageCounts is the members of a "usage" object, or of one of its iterations.
type usageCounts struct {
	isPresent                                  bool
	input, output, cacheWrite, cacheRead       rawjson.Value
	longCacheWrite, serverTools, speed, region rawjson.Value
	iterations                                 rawjson.Value
}

func countsIn(usage rawjson.Value) *usageCounts {
	var counts usageCounts
	reader := rawjson.NewReader(string(usage))
	counts.read(&reader)
	return &counts
}

// read fills in the counts from the reader's next value.
func (u *usageCounts) read(reader *rawjson.Reader) {
	start := reader.Offset()
	for key := range reader.Members() {
		if key == "cache_creation" {
			u.longCacheWrite = reader.Get("ephemeral_1h_input_tokens")
		} else {
			u.set(key, reader.Value())
		}
	}
	u.isPresent = reader.Since(start).IsObject()
}

func (u *usageCounts) set(key string, v rawjson.Value) {
	switch key {
	case "input_tokens":
		u.input = v
	case "output_tokens":
		u.output = v
	case "cache_creation_input_tokens":
		u.cacheWrite = v
	case "cache_read_input_tokens":
		u.cacheRead = v
	case "server_tool_use":
		u.serverTools = v
	case "speed":
		u.speed = v
	case "inference_geo":
		u.region = v
	case "iterations":
		u.iterations = v
	}
}

// spendOn says what the counts amount to with a model.
func (u *usageCounts) spendOn(model string) sessions.Spend {
	tokens := sessions.Tokens{
		Input:      u.input.Count(),
		Output:     u.output.Count(),
		CacheWrite: u.cacheWrite.Count(),
		CacheRead:  u.cacheRead.Count(),
	}
	return sessions.Spend{
		Tariff: sessions.Tariff{
			Model:      model,
			Fast:       u.speed == `"fast"`,
			USOnly:     u.region == `"us"`,
			LongPrompt: tokens.Prompt() > sessions.LongPromptTokens,
		},
		Tokens:         tokens,
		LongCacheWrite: min(u.longCacheWrite.Count(), tokens.CacheWrite),
		WebSearches:    u.serverTools.Get("web_search_requests").Count(),
	}
}

// replyOf returns the reply with an id that a model gave at these counts.
func (u *usageCounts) replyOf(id rawjson.Value, model string) billedReply {
	return billedReply{message: text.Hash(id.Text()), spend: u.spendOn(model), iterations: u.iterations}
}

// billedReplyOf reads the usage of an assistant message, if it has any.
func billedReplyOf(m *message, fallbackID rawjson.Value) (reply billedReply, found bool) {
	if !m.usage.isPresent || m.model == syntheticModel {
		return reply, false
	}
	return m.usage.replyOf(cmp.Or(m.id, fallbackID), m.model.Text()), true
}

// splitIterations returns the requests to the reply's own model, and those to advisors.
// All run in the reply's region, but an advisor never runs in fast mode.
func (b *billedReply) splitIterations() (own, advisors []sessions.Spend) {
	b.iterations.Items(func(iteration rawjson.Value) {
		spend := countsIn(iteration).spendOn(b.spend.Model)
		spend.USOnly = b.spend.USOnly
		switch iteration.Get("type") {
		case `"message"`:
			spend.Fast = b.spend.Fast
			own = append(own, spend)
		case advisorIteration:
			spend.Model = cmp.Or(iteration.Get("model").Text(), b.spend.Model)
			advisors = append(advisors, spend)
		}
	})
	return own, advisors
}

// appendTo adds a record for each part of the reply that has a price of its own. It fills in the Message and the Spend of usage.
func (b *billedReply) appendTo(list []sessions.Usage, usage sessions.Usage) []sessions.Usage {
	// Nearly every reply has one price throughout, and its iterations need no parsing.
	hasTiers := b.spend.LongPrompt && len(b.iterations) > len("[]")
	if !hasTiers && !strings.Contains(string(b.iterations), advisorIteration) {
		usage.Message = b.message
		usage.Spend = b.spend
		return appendUsage(list, usage)
	}
	own, advisors := b.splitIterations()
	// Whether a prompt is long is decided for each request, and not for their sum.
	if len(own) > 1 && sumOfTokens(own) == b.spend.Tokens {
		own[0].WebSearches = b.spend.WebSearches
	} else {
		own = append(own[:0], b.spend)
	}
	for i, spend := range own {
		usage.Message = b.message + uint64(i)
		usage.Spend = spend
		list = appendUsage(list, usage)
		usage.Active = 0
	}
	// Advisors are numbered downwards, so that each keeps its number while the reply grows.
	for i, spend := range advisors {
		usage.Message = b.message - 1 - uint64(i)
		usage.Spend = spend
		list = appendUsage(list, usage)
	}
	return list
}

func sumOfTokens(requests []sessions.Spend) (sum sessions.Tokens) {
	for _, request := range requests {
		sum = sum.Plus(request.Tokens)
	}
	return sum
}

// appendUsage adds a usage to the list, or merges it into the last one if both are of the same reply.
func appendUsage(list []sessions.Usage, usage sessions.Usage) []sessions.Usage {
	if len(list) == 0 {
		usage.Model = strings.Clone(usage.Model)
		return append(list, usage)
	}
	last := &list[len(list)-1]
	// The name must be copied out of its line, unless an earlier copy can be shared.
	if usage.Model == last.Model {
		usage.Model = last.Model
	} else {
		usage.Model = strings.Clone(usage.Model)
	}
	if !isSameReply(&usage, last) {
		return append(list, usage)
	}
	last.Active += usage.Active
	if usage.Supersedes(&last.Spend) {
		last.Spend = usage.Spend
	}
	return list
}

// isSameReply reports whether two records are of one reply, even if their message id turns out to be reused.
func isSameReply(a, b *sessions.Usage) bool {
	if a.Message != b.Message || a.Relayed != b.Relayed {
		return false
	}
	if a.Relayed {
		return a.Tokens.Prompt() == b.Tokens.Prompt()
	}
	return a.FirstLine == b.FirstLine
}

// addUsage notes what an assistant record's reply used.
func (f factsReader) addUsage(r *Record, at int64, details *sessions.Details) {
	reply, found := billedReplyOf(&r.message, r.uuid)
	if !found {
		return
	}
	if !r.sidechain {
		f.addContextUse(&reply)
	}
	f.LastReply = nextReply(f.LastReply, r, &reply)
	usage := sessions.Usage{FirstLine: f.LastReply.FirstLine, ReusesID: f.LastReply.ReusesID, At: at, Active: f.Unbilled}
	f.Unbilled = 0
	details.Usage = reply.appendTo(details.Usage, usage)
}

// nextReply returns the reply that a record is a line of: the last one, or a new one.
func nextReply(last sessions.LastReply, r *Record, reply *billedReply) sessions.LastReply {
	next := sessions.LastReply{Message: reply.message, PromptTokens: reply.spend.Tokens.Prompt()}
	if id := r.requestID.Text(); id != "" {
		next.Request = uint32(text.Hash(id))
	}
	if next.Message == last.Message && !isAnotherRequest(last, next) {
		next.FirstLine = last.FirstLine
		next.ReusesID = last.ReusesID
		return next
	}
	next.FirstLine = text.Hash(cmp.Or(r.UUID(), r.timestamp.Text()))
	next.ReusesID = next.Message == last.Message
	return next
}

// isAnotherRequest reports whether a line with the last reply's message id answers a later request all the same.
func isAnotherRequest(last, next sessions.LastReply) bool {
	switch {
	case last.PromptFollowed:
		return true
	case last.Request != 0 && next.Request != 0:
		return last.Request != next.Request
	}
	// Tool results can stand between the lines of one reply. But a request that sends those results has a longer prompt.
	// Some gateways report no prompt until a reply's last line.
	return last.ResultFollowed && last.PromptTokens != 0 && last.PromptTokens != next.PromptTokens
}

// addRelayedUsage notes what a subagent's message used, which some clients copy into the parent's transcript.
func (f factsReader) addRelayedUsage(m *message, fallbackID rawjson.Value, at int64, details *sessions.Details) {
	reply, found := billedReplyOf(m, fallbackID)
	if !found {
		return
	}
	details.Usage = reply.appendTo(details.Usage, sessions.Usage{Relayed: true, At: at, Active: f.Unbilled})
	f.Unbilled = 0
}

// addUserUsage notes what a user record means for the cost: that a turn may be over, or that a tool searched the web.
func (f factsReader) addUserUsage(r *Record, details *sessions.Details) {
	switch {
	case r.toolResult != "":
		f.LastReply.ResultFollowed = true
		f.addWebSearches(r, details)
	case r.meta || r.message.raw == "":
		// The client's own notes can stand between the lines of one reply.
	case strings.Contains(string(r.message.raw), `"tool_use_id"`):
		f.LastReply.ResultFollowed = true // A subagent's results have no toolUseResult.
	default:
		f.LastReply.PromptFollowed = true
	}
}

// addWebSearches notes the searches of a WebSearch tool's result. The call that made them is recorded nowhere else.
func (f factsReader) addWebSearches(r *Record, details *sessions.Details) {
	// Looking at the start spares a pass over every other tool's result.
	const keyWindow = 16
	if !strings.Contains(string(r.toolResult[:min(len(r.toolResult), keyWindow)]), `"query"`) {
		return
	}
	usage := sessions.Usage{Message: text.Hash(r.UUID()), At: f.addTime(r)}
	usage.Model = sessions.WebSearchModel
	usage.WebSearches = r.toolResult.Get("searchCount").Count()
	if usage.WebSearches > 0 {
		details.Usage = append(details.Usage, usage)
	}
}
