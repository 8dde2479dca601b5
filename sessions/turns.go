package sessions

import (
	"fmt"
	"strconv"
	"strings"
)

// TurnRange is some turns in a row, counted from 1. An end that is 0 is open, so the zero value has all turns.
type TurnRange struct{ First, Last int }

// ParseTurnRange reads "5", "3-7", "3-" or "-7". An empty text means all turns.
func ParseTurnRange(typed string) (TurnRange, error) {
	if strings.TrimSpace(typed) == "" {
		return TurnRange{}, nil
	}
	first, last, isRange := strings.Cut(strings.NewReplacer("–", "-", "..", "-").Replace(typed), "-")
	if !isRange {
		last = first
	}
	var turns TurnRange
	var firstIsValid, lastIsValid bool
	turns.First, firstIsValid = parseRangeEnd(first)
	turns.Last, lastIsValid = parseRangeEnd(last)
	switch {
	case !firstIsValid || !lastIsValid || turns == TurnRange{}:
		return TurnRange{}, fmt.Errorf("%q is not a range of turns; write 5, 3-7 or 3-, counting from 1", typed)
	case turns.Last != 0 && turns.Last < turns.First:
		return TurnRange{}, fmt.Errorf("the range of turns %q ends before it starts", typed)
	}
	return turns, nil
}

func parseRangeEnd(typed string) (turn int, isValid bool) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return 0, true
	}
	turn, err := strconv.Atoi(typed)
	return turn, err == nil && turn > 0
}

// Has reports whether a turn is in the range.
func (r TurnRange) Has(turn int) bool { return turn >= r.First && (r.Last == 0 || turn <= r.Last) }

// Check fails if the range starts after the last of a session's turns.
func (r TurnRange) Check(turns int) error {
	if r.First > turns {
		return fmt.Errorf("there is no turn %d: the session has %d", r.First, turns)
	}
	return nil
}
