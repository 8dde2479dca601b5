package config

import (
	"math"
	"testing"

	"ccs/sessions"
)

// sampleSpend is the usage for which the figures in these tests were taken from Claude Code.
func sampleSpend(tariff sessions.Tariff) sessions.Spend {
	return sessions.Spend{Tariff: tariff, Tokens: sessions.Tokens{Input: 1000, Output: 1000, CacheWrite: 1000, CacheRead: 10000}}
}

func expectCost(t *testing.T, prices Prices, spend sessions.Spend, want float64) {
	t.Helper()
	got := prices.Rates().Cost(spend)
	if math.Abs(got.USD-want) > 1e-9 || got.Unpriced != nil {
		t.Errorf("%+v costs %+v, want %v", spend, got, want)
	}
}

func TestFastModeHasEachModelsOwnPrice(t *testing.T) {
	for model, want := range map[string]float64{
		"claude-fable-5-2": 0.12, "claude-fable-5-1": 0.075, "claude-opus-5-6": 0.062, "claude-opus-4-8": 0.0825,
		"claude-opus-4-6": 0.2475, "claude-opus-4-5": 0.04125, "claude-sonnet-5-6": 0.0155,
	} {
		expectCost(t, nil, sampleSpend(sessions.Tariff{Model: model, Fast: true}), want)
	}
}

func TestALongPromptCostsMoreOnlyWhereTheModelHasTiers(t *testing.T) {
	expectCost(t, nil, sampleSpend(sessions.Tariff{Model: "claude-haiku-5-5", LongPrompt: true}), 5*0.000825)
	expectCost(t, nil, sampleSpend(sessions.Tariff{Model: "claude-sonnet-4-5", LongPrompt: true}), 0.02475)
}

func TestTheUSSurchargeIsOnTokensAndNotOnSearches(t *testing.T) {
	spend := sampleSpend(sessions.Tariff{Model: "claude-opus-5-6", USOnly: true})
	spend.WebSearches = 10
	expectCost(t, nil, spend, 0.1341)
}

func TestOneHourCacheWritesTakeEverySurcharge(t *testing.T) {
	spend := sampleSpend(sessions.Tariff{Model: "claude-opus-5-6", Fast: true, USOnly: true})
	spend.LongCacheWrite = 400
	expectCost(t, nil, spend, 0.07084)
}

func TestCloudsAndGatewaysNamesFindTheirModel(t *testing.T) {
	for name, want := range map[string]string{
		"us-gov.anthropic.claude-sonnet-4-5-20250929-v1:0": "sonnet-4-5",
		"claude-3-5-sonnet-v2@20241022":                    "3-5-sonnet",
		"claude-opus-4-20250514":                           "opus-4",
		"claude-opus-5-6[1m]":                              "opus-5-6",
		"anthropic/claude-opus-4.6":                        "opus-4-6",
		"anthropic/claude-3.5-haiku":                       "3-5-haiku",
		"Claude-Opus-4-6-thinking":                         "opus-4-6",
		"claude-opus-5-1m":                                 "opus-5",
		"my-claude-haiku-4-5-prod":                         "haiku-4-5",
		"claude-mythos-preview[1m]":                        "mythos-preview",
	} {
		if got := shortName(name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestAnUnknownVersionDoesNotBorrowAPrice(t *testing.T) {
	for _, model := range []string{"claude-opus-4-9", "claude-opus-5-10", "gpt-5", ""} {
		if cost := Prices(nil).Rates().Cost(sampleSpend(sessions.Tariff{Model: model})); cost.String() != "unpriced" {
			t.Errorf("%q costs %s", model, cost)
		}
	}
}

func TestAnOverrideIsTakenAsItIs(t *testing.T) {
	const atOneDollar = 0.00425
	prices := Prices{
		"claude-haiku-5-5":     {Input: 1, Output: 1},
		"claude-opus-5-6":      {Input: 1, Output: 1},
		"claude-opus-5-5-fast": {Input: 2, Output: 2},
		"local":                {Input: 1, Output: 1},
	}
	expectCost(t, prices, sampleSpend(sessions.Tariff{Model: "us.anthropic.claude-haiku-5-5", LongPrompt: true, USOnly: true}), atOneDollar)
	expectCost(t, prices, sampleSpend(sessions.Tariff{Model: "local", Fast: true}), atOneDollar)
	expectCost(t, prices, sampleSpend(sessions.Tariff{Model: "claude-opus-5-5", Fast: true}), 2*atOneDollar)
	expectCost(t, prices, sampleSpend(sessions.Tariff{Model: "claude-opus-5-6", Fast: true}), 0.062)
}
