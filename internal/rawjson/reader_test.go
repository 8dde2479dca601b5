package rawjson_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
)

// readSample goes into the sample's second member. It returns what it passed, and the whole object.
func readSample(json string) (passed []string, whole rawjson.Value) {
	reader := rawjson.NewReader(json)
	for key := range reader.Members() {
		if key != "b" {
			passed = append(passed, key+"="+string(reader.Value()))
			continue
		}
		for inner := range reader.Members() {
			for i := range reader.Items() {
				passed = append(passed, fmt.Sprint(inner, i, "=", reader.Get("d")))
			}
		}
	}
	return passed, reader.Since(0)
}

func TestAReaderGoesIntoContainersAndSkipsOtherValues(t *testing.T) {
	passed, whole := readSample(sample + `{"next":1}`)
	Equal(t, strings.Join(passed, " "), `a="x\"}\\" c0= c1= c2="deep" e=null`)
	Equal(t, whole, sample)
}

func TestAReaderNoticesATearAtAnyDepth(t *testing.T) {
	for cut := range len(sample) {
		_, whole := readSample(sample[:cut])
		Equal(t, whole, "")
	}
}

func TestAStringEndsAtItsOwnQuoteWhereverItsEscapesAre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{`"`, `\`, "#", "¢", "a", "a longer run with nothing to escape in it"}
	for range 2000 {
		var content strings.Builder
		for range random.IntN(12) {
			content.WriteString(pieces[random.IntN(len(pieces))])
		}
		quoted := rawjson.Quote(content.String())
		reader := rawjson.NewReader(quoted + `,"next":"value"}`[:random.IntN(16)])
		Equal(t, string(reader.Value()), quoted)
	}
}
