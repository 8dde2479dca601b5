//go:build e2e

package e2e

import (
	"math"
	"testing"

	"ccs/internal/mockapi"
)

// clientCost runs one turn in print mode, and returns the client's own total for the session.
func (u *user) clientCost(prompt string, args ...string) float64 {
	u.t.Helper()
	type result struct {
		TotalCost float64 `json:"total_cost_usd"`
	}
	output := u.run(u.Root, append([]string{"claude", "-p", prompt, "--output-format", "json"}, args...)...)
	return decode[result](u.t, output).TotalCost
}

func (u *user) expectCost(want float64) {
	u.t.Helper()
	type totals struct {
		CostUSD        float64
		UnpricedModels []string
	}
	got := decode[totals](u.t, u.ccs("stats", "--json"))
	if want == 0 || math.Abs(got.CostUSD-want) > 1e-6 || len(got.UnpricedModels) > 0 {
		u.t.Errorf("ccs says %+v, and the client $%f", got, want)
	}
}

func (u *user) useGateway(gateway mockapi.Gateway) {
	u.env = append(u.env, "ANTHROPIC_BASE_URL="+u.api.Behind(u.t, gateway))
}

const billedTokens = `"input_tokens":1000,"output_tokens":2000,"cache_read_input_tokens":10000,"cache_creation_input_tokens":3000,` +
	`"cache_creation":{"ephemeral_5m_input_tokens":2600,"ephemeral_1h_input_tokens":400}`

func TestCostEqualsTheClients(t *testing.T) {
	const (
		advisor  = `{"type":"advisor_message","model":"claude-fable-5-2","input_tokens":50000,"output_tokens":700}`
		request  = `{"type":"message","cache_read_input_tokens":0,"cache_creation_input_tokens":0,"output_tokens":15,"input_tokens":`
		requests = request + "60000}," + request + "120000}"
		searches = `"server_tool_use":{"web_search_requests":3}`
	)
	for _, c := range []struct{ name, model, usage string }{
		{name: "fast mode on the default model", model: "default", usage: billedTokens + `,"speed":"fast"`},
		{name: "fast mode on an older model", model: "claude-opus-4-6", usage: billedTokens + `,"speed":"fast"`},
		{name: "fast mode at no extra cost", model: "sonnet", usage: billedTokens + `,"speed":"fast"`},
		{name: "the longest short prompt", model: "haiku", usage: `"input_tokens":100000,"output_tokens":2000`},
		{name: "a long prompt", model: "haiku", usage: `"input_tokens":100001,"output_tokens":2000`},
		{name: "requests in two tiers", model: "haiku", usage: `"input_tokens":180000,"output_tokens":30,"iterations":[` + requests + `]`},
		{name: "searches in the US", model: "sonnet", usage: billedTokens + `,"inference_geo":"us",` + searches},
		{name: "an advisor", model: "opus", usage: billedTokens + `,"speed":"fast","inference_geo":"us","iterations":[` + advisor + `]`},
		{name: "a gateway's name", model: "anthropic/claude-haiku-4.5", usage: billedTokens},
		{name: "Bedrock's name", model: "eu.anthropic.claude-opus-4-6-v1", usage: billedTokens},
		{name: "Vertex's name", model: "claude-sonnet-4-5@20250929", usage: billedTokens},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			u.useGateway(mockapi.Gateway{Usage: "{" + c.usage + "}"})
			u.expectCost(u.clientCost("hello", "--model", c.model))
		})
	}
}

func TestCostIncludesCompactionOnce(t *testing.T) {
	u := newUser(t)
	u.useGateway(mockapi.Gateway{Usage: "{" + billedTokens + "}"})
	before := u.clientCost("hello")
	u.expectCost(before)
	after := u.clientCost("/compact", "--continue")
	if after <= before {
		t.Fatal("the client charged nothing for the compaction")
	}
	u.expectCost(after)
	u.expectCost(u.clientCost("go on", "--continue", "--fork-session"))
}

func TestCostCountsRepliesThatShareAnIDApart(t *testing.T) {
	u := newUser(t)
	u.useGateway(mockapi.Gateway{Usage: "{" + billedTokens + "}", MessageID: "gateway"})
	u.expectCost(u.clientCost("first"))
	u.expectCost(u.clientCost("second", "--continue"))
	u.expectCost(u.clientCost("third", "--continue", "--fork-session"))
}
