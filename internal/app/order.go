package app

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/config"
	"ccs/sessions"
)

// Order is what a list of sessions is sorted by.
type Order int

// The orders. ByAge puts the newest first, and the others the largest.
const (
	ByAge Order = iota
	BySize
	ByTokens
	ByCost
	orderCount
)

func (o Order) String() string { return [...]string{"age", "size", "tokens", "cost"}[o] }

// Next goes through the orders in turn.
func (o Order) Next() Order { return (o + 1) % orderCount }

// ParseOrder takes an order's name as it was typed.
func ParseOrder(typed string) (Order, error) {
	for order := range orderCount {
		if strings.EqualFold(strings.TrimSpace(typed), order.String()) {
			return order, nil
		}
	}
	return ByAge, badRequest("cannot sort by %q; choose age, size, tokens or cost", typed)
}

// amount is the number that the order goes by. A cost counts only the tokens that have a price.
func (o Order) amount(s *sessions.Session, rates config.Rates) float64 {
	switch o {
	case BySize:
		return float64(s.Bytes)
	case ByTokens:
		return float64(s.Tokens.Total())
	}
	return rates.Cost(s.Spend...).USD
}

// Sorted returns items in an order of their sessions. Equal ones keep their places, and so do all for ByAge, as lists come that way.
func Sorted[T any](items []T, sessionOf func(T) *sessions.Session, order Order, rates config.Rates) []T {
	if order == ByAge {
		return items
	}
	// Each amount is worked out once, and not in every comparison.
	type sortKey struct {
		amount float64
		index  int
	}
	keys := make([]sortKey, len(items))
	for i, item := range items {
		keys[i] = sortKey{amount: order.amount(sessionOf(item), rates), index: i}
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		if a.amount == b.amount {
			return a.index - b.index
		}
		return cmp.Compare(b.amount, a.amount)
	})
	sorted := make([]T, len(items))
	for i, key := range keys {
		sorted[i] = items[key.index]
	}
	return sorted
}
