package sessions

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLinesAreWholeWhereverTheBufferEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var file strings.Builder
		for range random.IntN(8) {
			file.WriteString(strings.Repeat(string(rune('a'+random.IntN(26))), random.IntN(20)) + "\n")
		}
		content := file.String()[:random.IntN(file.Len()+1)]
		// The file may have shrunk since its size was taken.
		to := int64(len(content) + random.IntN(2)*random.IntN(20))
		var got []string
		err := visitLines(strings.NewReader(content), make([]byte, 8), 0, to, func(line Line) error {
			if content[line.Offset:line.End()] != line.Text {
				t.Fatalf("%q does not have %q at %d", content, line.Text, line.Offset)
			}
			got = append(got, strings.Clone(line.Text))
			return nil
		})
		if want := slices.Collect(strings.Lines(content)); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q and %v, want %q", got, err, want)
		}
	}
}
