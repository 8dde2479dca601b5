package sessions

import "testing"

func TestParseTurnRange(t *testing.T) {
	for typed, want := range map[string]TurnRange{"": {}, "5": {5, 5}, "3 - 7": {3, 7}, "3-": {3, 0}, "-7": {0, 7}, "3..4": {3, 4}} {
		if got, err := ParseTurnRange(typed); err != nil || got != want {
			t.Errorf("%q gives %v, %v", typed, got, err)
		}
	}
	for _, typed := range []string{"0", "-", "7-3", "a", "1-2-3", "1,2", "3--4"} {
		if got, err := ParseTurnRange(typed); err == nil {
			t.Errorf("%q gives %v", typed, got)
		}
	}
}
