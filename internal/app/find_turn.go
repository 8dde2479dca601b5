package app

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"ccs/internal/dates"
	"ccs/internal/render"
	"ccs/sessions"
)

// FindTurn returns the turn that a person asks for: by its number, as "last", or by a date, which means the first turn from then on.
// It reads no more of the transcript than it takes to find it.
func (a *App) FindTurn(ctx context.Context, c Conversation, typed string) (sessions.Turn, error) {
	typed = strings.TrimSpace(typed)
	if number, isNumber := parseTurnNumber(typed); isNumber {
		return a.turnByNumber(ctx, c, number)
	}
	if strings.EqualFold(typed, "last") {
		turns, err := a.someTurns(ctx, c, func(Outline) bool { return false })
		if err != nil {
			return sessions.Turn{}, err
		}
		return turns[len(turns)-1], nil
	}
	span, err := dates.Parse(typed, time.Now())
	if err != nil {
		return sessions.Turn{}, badRequest("give a turn's number or a date: %w", err)
	}
	return a.turnByDate(ctx, c, span)
}

// parseTurnNumber reads "2001", "2,001", "#2001" or "turn 2001". Eight digits in a row are a date.
func parseTurnNumber(typed string) (number int, isNumber bool) {
	digits := strings.TrimLeft(strings.TrimPrefix(strings.ToLower(typed), "turn"), " #")
	number, err := strconv.Atoi(strings.ReplaceAll(digits, ",", ""))
	isDate := len(typed) == len("20270131") && typed == strconv.Itoa(number)
	return number, err == nil && !isDate
}

// someTurns is readOutline for a caller that needs at least one turn.
func (a *App) someTurns(ctx context.Context, c Conversation, hasEnough func(Outline) bool) (sessions.Turns, error) {
	outline, err := a.readOutline(ctx, c, hasEnough)
	if err == nil && len(outline.Turns) == 0 {
		err = badRequest("this conversation has no turns")
	}
	return outline.Turns, err
}

func (a *App) turnByNumber(ctx context.Context, c Conversation, number int) (sessions.Turn, error) {
	if number < 1 {
		return sessions.Turn{}, badRequest("there is no turn %d: turns are counted from 1", number)
	}
	turns, err := a.someTurns(ctx, c, func(outline Outline) bool { return len(outline.Turns) >= number })
	if err != nil {
		return sessions.Turn{}, err
	}
	if err := (sessions.TurnRange{First: number}).Check(len(turns)); err != nil {
		return sessions.Turn{}, &RequestError{Cause: err}
	}
	return turns[number-1], nil
}

func (a *App) turnByDate(ctx context.Context, c Conversation, span dates.Span) (sessions.Turn, error) {
	isLateEnough := func(turn sessions.Turn) bool { return !turn.Time.Before(span.From) }
	turns, err := a.someTurns(ctx, c, func(outline Outline) bool { return slices.ContainsFunc(outline.Turns, isLateEnough) })
	if err != nil {
		return sessions.Turn{}, err
	}
	// Times are shown, and so typed, without their seconds.
	began := turns[0].Time.Truncate(time.Minute)
	if span.From.Before(began) && !span.Until.After(began) {
		return sessions.Turn{}, badRequest("that is before the session began, on %s", render.Date(began))
	}
	if i := slices.IndexFunc(turns, isLateEnough); i >= 0 {
		return turns[i], nil
	}
	if span.From.After(c.LastActiveAt) {
		return sessions.Turn{}, badRequest("that is after the session was last active, on %s", render.Date(c.LastActiveAt))
	}
	return turns[len(turns)-1], nil // It was still going on then.
}
