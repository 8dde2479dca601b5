package claude_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// merge returns the text that two copies hold together.
func merge(t *testing.T, older, newer string) (string, claude.Merged) {
	olderOutline, err := claude.OutlineOf(sessions.InMemory(older))
	Must(t, err)
	newerOutline, err := claude.OutlineOf(sessions.InMemory(newer))
	Must(t, err)
	merged := claude.Merge(olderOutline, newerOutline, claude.PreferFuller)
	var whole strings.Builder
	for _, stretch := range merged.Stretches {
		source := older
		if stretch.FromNewer {
			source = newer
		}
		whole.WriteString(source[stretch.From:stretch.To])
	}
	return whole.String(), merged
}

// chained is the line of a conversation that has this number, counted from 1.
func chained(number int) string {
	parent := fmt.Sprintf(`"u%d"`, number-1)
	if number == 1 {
		parent = "null"
	}
	return fmt.Sprintf(`{"type":"user","uuid":"u%d","parentUuid":%s,"message":{"content":"what was said"}}`+"\n", number, parent)
}

func TestAWholeCopyAndAnySpoiledOneMergeToTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var whole, spoiled string
		for number := 1; number <= 12; number++ {
			line := chained(number)
			if number%4 == 0 {
				line += fmt.Sprintf(`{"type":"custom-title","customTitle":"title %d"}`+"\n", number%8)
			}
			whole += line
			switch random.IntN(6) {
			case 0:
				spoiled += line[:20] + "\n"
			case 1:
				spoiled += strings.Replace(line, "what was said", "cut", 1)
			case 2:
				spoiled += strings.Replace(line, "was", "\x00\x00\x00", 1)
			default:
				spoiled += line
			}
		}
		got, merged := merge(t, whole, spoiled+chained(13))
		Equal(t, got, whole+chained(13))
		Equal(t, merged.NewerHasAll(), spoiled == whole)
	}
}

func TestAContinuationGoesAfterItsStartWhicheverWasSeenFirst(t *testing.T) {
	start := chained(1) + chained(2)
	continuation := chained(3) + chained(4)
	for _, copies := range [][2]string{{start, continuation}, {continuation, start}} {
		got, merged := merge(t, copies[0], copies[1])
		Equal(t, got, start+continuation)
		Equal(t, merged.Diverged, false)
	}
}

func TestCopiesThatBothWentOnHaveDiverged(t *testing.T) {
	_, merged := merge(t, chained(1)+chained(2), chained(1)+chained(3))
	Equal(t, merged.Diverged, true)
	_, merged = merge(t, chained(1)+chained(2)+chained(3), chained(1)+chained(3)+chained(4))
	Equal(t, merged.Diverged, false)
}
