package demo

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
)

const commonWords = `the to a and of in is it that for this with not on be we if so as are now but can when from
test file error function value return should request user data type name config server check case code new run
update handler list string result client build call line field response path query add fix use read write set
token cache index schema route module import method class state event message table column option default
timeout retry session login page form button layout style render component hook worker queue job task batch
migration database transaction lock thread socket websocket stream buffer parser encoder format header cookie
payment invoice order customer account email upload download image thumbnail search filter sort pagination
deploy release docker container cluster metric log trace alert dashboard latency memory leak crash panic flaky
refactor rename extract inline validate serialize compile lint coverage fixture mock benchmark profile
permission role policy secret certificate proxy gateway endpoint webhook scheduler cron backup restore snapshot`

// vocabulary has common words first, then a long tail of invented ones, as real text has.
var vocabulary = sync.OnceValue(func() []string {
	words := strings.Fields(commonWords)
	random := rand.New(rand.NewPCG(1, 1))
	for len(words) < 60000 {
		word := ""
		for range 2 + random.IntN(3) {
			word += pick(random, strings.Fields("b c d f g l m n p r s t v br cl st tr sh")) + pick(random, strings.Fields("a e i o u an er in or"))
		}
		words = append(words, word)
	}
	return words
})

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// writer makes up prose, code and program output.
type writer struct {
	*rand.Rand
	zipf *rand.Zipf
	// names and lines recur within a session, which is what makes transcripts compress.
	names, lines []string
}

func newWriter(random *rand.Rand) *writer {
	w := &writer{Rand: random, zipf: rand.NewZipf(random, 1.3, 6, uint64(len(vocabulary())-1))}
	for range 120 {
		first, second := w.term(), w.term()
		w.names = append(w.names, pick(random, []string{first + strings.ToUpper(second[:1]) + second[1:], first + "_" + second, first}))
	}
	return w
}

func (w *writer) word() string { return vocabulary()[w.zipf.Uint64()] }

// term skips the grammar words at the head of the vocabulary.
func (w *writer) term() string {
	return vocabulary()[min(26+int(w.zipf.Uint64()), len(vocabulary())-1)]
}

func (w *writer) name() string { return pick(w.Rand, w.names) }

func (w *writer) file() string {
	return pick(w.Rand, []string{"src/", "internal/", "lib/", "tests/"}) + w.names[w.IntN(16)] + pick(w.Rand, []string{".go", ".ts", ".py"})
}

func (w *writer) title() string {
	return pick(w.Rand, []string{"Fix", "Add", "Debug", "Refactor", "Speed up", "Review", "Document"}) + " the " + w.term() + " " + w.term() + " " + w.term()
}

// length is about mean, with a long tail.
func (w *writer) length(mean int) int { return 20 + int(w.ExpFloat64()*w.ExpFloat64()*float64(mean)) }

func (w *writer) prose(mean int) string {
	var text strings.Builder
	for size := w.length(mean); text.Len() < size; {
		first := w.word()
		text.WriteString(strings.ToUpper(first[:1]) + first[1:])
		for range 4 + w.IntN(14) {
			text.WriteString(" " + w.word())
		}
		text.WriteString(pick(w.Rand, []string{". ", ". ", " in `" + w.name() + "`. ", ".\n\n"}))
	}
	return strings.TrimSpace(text.String())
}

func (w *writer) code(mean int) string {
	var text strings.Builder
	for size := w.length(mean); text.Len() < size; {
		if len(w.lines) > 60 && w.IntN(5) == 0 {
			from := w.IntN(len(w.lines) - 8)
			text.WriteString(strings.Join(w.lines[from:from+8], ""))
			continue
		}
		shape := pick(w.Rand, []string{
			"func %s(%s string) (%s, error) {\n", "\t%s := %s.%s(ctx)\n", "\tif %s != nil && %s > %s {\n\t\treturn err\n\t}\n",
			"\t%s[\"%s\"] = %s\n", "    // %s needs %s before %s\n", "  const %s = await %s({ %s });\n",
		})
		line := fmt.Sprintf(shape, w.name(), w.name(), w.name())
		w.lines = append(w.lines[max(0, len(w.lines)-2000):], line)
		text.WriteString(line)
	}
	return text.String()
}

func (w *writer) output(mean int) string {
	var text strings.Builder
	for size := w.length(mean); text.Len() < size; {
		fmt.Fprintf(&text, "%s:%d: %s %s %s (%dms)\n", w.file(), w.IntN(900),
			pick(w.Rand, []string{"ok", "ok", "\x1b[32mPASS\x1b[0m", "warning:", "error:"}), w.word(), w.name(), w.IntN(400))
	}
	return text.String()
}
