package config

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"ccs/sessions"
)

const (
	// webSearchPrice is in US dollars for one search, with any model and in any region.
	webSearchPrice = 0.01
	// usOnlyFactor multiplies the price of tokens when the model has to run in the United States.
	usOnlyFactor = 1.1
)

// listPrice is what Claude Code charges for some models, in US dollars for a million tokens.
type listPrice struct {
	// models has the names without "claude-", separated by spaces.
	models                   string
	input, output, cacheRead float64
	// These multiply all the prices of a request in fast mode, and of one with a long prompt. They are 0 where that costs no more.
	fastFactor, longPromptFactor float64
}

var listPrices = []listPrice{
	{models: "fable-5-2 mythos-5-2", input: 8, output: 40, cacheRead: 0.20, fastFactor: 2},
	{models: "fable-5-1 mythos-5-1", input: 10, output: 50, cacheRead: 0.25},
	{models: "fable-5 mythos-5", input: 10, output: 50, cacheRead: 1},
	{models: "opus-5-6 opus-5-5", input: 4, output: 20, cacheRead: 0.20, fastFactor: 2},
	{models: "opus-5 opus-4-8", input: 5, output: 25, cacheRead: 0.50, fastFactor: 2},
	{models: "opus-4-7 opus-4-6", input: 5, output: 25, cacheRead: 0.50, fastFactor: 6},
	{models: "opus-4-5", input: 5, output: 25, cacheRead: 0.50},
	{models: "opus-4-1 opus-4 opus-4-0 3-opus", input: 15, output: 75, cacheRead: 1.50},
	{models: "sonnet-5-6 sonnet-5-5", input: 2, output: 10, cacheRead: 0.10},
	{models: "sonnet-5", input: 2, output: 10, cacheRead: 0.20},
	{models: "sonnet-4-6 sonnet-4-5 sonnet-4 sonnet-4-0 3-7-sonnet 3-5-sonnet", input: 3, output: 15, cacheRead: 0.30},
	{models: "haiku-5-5", input: 0.10, output: 0.50, cacheRead: 0.01, longPromptFactor: 5},
	{models: "haiku-4-5", input: 1, output: 5, cacheRead: 0.10},
	{models: "3-5-haiku", input: 0.80, output: 4, cacheRead: 0.08},
}

// priceAt returns the price with the tariff's surcharges.
func (l *listPrice) priceAt(tariff sessions.Tariff) *Price {
	factor := 1.0
	if tariff.Fast && l.fastFactor != 0 {
		factor *= l.fastFactor
	}
	if tariff.LongPrompt && l.longPromptFactor != 0 {
		factor *= l.longPromptFactor
	}
	if tariff.USOnly {
		factor *= usOnlyFactor
	}
	return &Price{Input: l.input * factor, Output: l.output * factor, CacheRead: new(l.cacheRead * factor)}
}

// findListPrice returns nil for an unknown model.
func findListPrice(shortName string) *listPrice {
	for i, row := range listPrices {
		if slices.Contains(strings.Fields(row.models), shortName) {
			return &listPrices[i]
		}
	}
	return nil
}

// familyAndVersion matches a leading "opus-4-6" or "3-5-haiku". A part of a version has at most two digits, which a date has not.
var familyAndVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z]+(?:-\d\d?){1,2}|\d(?:-\d)?-[a-z]+)(?:$|[^a-z0-9])`)
})

// shortName drops what clouds and gateways add to a model's name: a prefix, a release date, a context size or a label.
// For example, "us.anthropic.claude-opus-4-6-v1" and "anthropic/claude-opus-4.6" are both "opus-4-6".
func shortName(model string) string {
	model = strings.ToLower(model)
	start := max(strings.LastIndex(model, "claude-"), 0)
	name := strings.TrimPrefix(model[start:], "claude-")
	if match := familyAndVersion().FindStringSubmatch(strings.ReplaceAll(name, ".", "-")); match != nil {
		return match[1]
	}
	return modelDecoration().ReplaceAllString(name, "")
}

// modelDecoration matches what can be dropped from a name that has no version, such as "claude-mythos-preview[1m]".
var modelDecoration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[-@]20\d{6}|-v\d(:\d)?|-latest|\[\w+\]`)
})
