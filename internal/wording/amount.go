package wording

import (
	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/sessions"
)

// Amount is the figure that a row shows for an order. The age is in every row, so for that it is the active time.
func Amount(s *sessions.Session, order app.Order, costOf func(*sessions.Session) sessions.Cost) string {
	switch order {
	case app.BySize:
		return render.Size(s.Bytes)
	case app.ByTokens:
		return render.Compact(s.Tokens.Total())
	case app.ByCost:
		return costOf(s).String()
	}
	return render.Duration(s.Duration())
}
