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

const (
	// grammarWords is the number of words at the start of commonWords that name no subject.
	grammarWords   = 26
	vocabularySize = 60000
	// wordSkew gives about as many distinct words as real transcripts have: with hashes and numbers, some 16,000 in 60 MB.
	wordSkew = 1.6
)

// vocabulary has common words first, then a long tail of invented ones, as real text has.
var vocabulary = sync.OnceValue(func() []string {
	words := strings.Fields(commonWords)
	syllableStarts := strings.Fields("b c d f g l m n p r s t v br cl st tr sh")
	syllableEnds := strings.Fields("a e i o u an er in or")
	random := rand.New(rand.NewPCG(1, 1))
	for len(words) < vocabularySize {
		word := ""
		for range 2 + random.IntN(3) {
			word += pick(random, syllableStarts...)
			word += pick(random, syllableEnds...)
		}
		words = append(words, word)
	}
	return words
})

// pick returns one of the choices at random.
func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func capitalize(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// faker makes up prose, code and program output. Changing the order in which it draws random numbers changes all generated data.
type faker struct {
	random *rand.Rand
	// wordRank draws an index into the vocabulary, and favours the common words.
	wordRank *rand.Zipf
	// identifiers and codeLines are reused within a session, so that it compresses as a real transcript does.
	identifiers, codeLines []string
}

func newFaker(random *rand.Rand) *faker {
	f := &faker{random: random, wordRank: rand.NewZipf(random, wordSkew, 6, uint64(len(vocabulary())-1))}
	for range 120 {
		first := f.term()
		second := f.term()
		f.identifiers = append(f.identifiers, pick(random, first+capitalize(second), first+"_"+second, first))
	}
	return f
}

// oneIn is true about once in n calls.
func (f *faker) oneIn(n int) bool { return f.random.IntN(n) == 0 }

func (f *faker) word() string { return vocabulary()[f.wordRank.Uint64()] }

// term returns a word that could name a subject, so never one such as "the" or "of".
func (f *faker) term() string {
	rank := grammarWords + int(f.wordRank.Uint64())
	return vocabulary()[min(rank, len(vocabulary())-1)]
}

func (f *faker) identifier() string { return pick(f.random, f.identifiers...) }

// filePath draws on only a few names, since a session returns to the same files.
func (f *faker) filePath() string {
	dir := pick(f.random, "src/", "internal/", "lib/", "tests/")
	name := pick(f.random, f.identifiers[:16]...)
	extension := pick(f.random, ".go", ".ts", ".py")
	return dir + name + extension
}

func (f *faker) title() string {
	verb := pick(f.random, "Fix", "Add", "Debug", "Refactor", "Speed up", "Review", "Document")
	return verb + " the " + f.term() + " " + f.term() + " " + f.term()
}

// length returns a random length that averages about mean, and is now and then much greater.
func (f *faker) length(mean int) int {
	return 20 + int(f.random.ExpFloat64()*f.random.ExpFloat64()*float64(mean))
}

// prose returns sentences, of about meanLength bytes on average.
func (f *faker) prose(meanLength int) string {
	var text strings.Builder
	length := f.length(meanLength)
	for text.Len() < length {
		text.WriteString(capitalize(f.word()))
		for range 4 + f.random.IntN(14) {
			text.WriteString(" " + f.word())
		}
		text.WriteString(pick(f.random, ". ", ". ", ". ", " in `"+f.identifier()+"`. ", ".\n\n", " — "+f.word()+". "))
	}
	return strings.TrimSpace(text.String())
}

// codeFormats each take three identifiers. They have about as many quotation marks as real code, since each slows a reader of JSON.
var codeFormats = []string{
	"func %s(%s string) (%s, error) {\n",
	"\t%s := %s.%s(ctx)\n",
	"\tif %s != nil && %s > %s {\n\t\treturn err\n\t}\n",
	"\t%s[\"%s\"] = %s\n",
	"    // %s needs %s before %s\n",
	"  const %s = await %s({ %s });\n",
	"\tt.Errorf(\"%s: got %%q\", %s[\"%s\"])\n",
	"  \"%s\": %s.%s,\n",
}

// code returns lines of source code, some of which repeat a run of earlier lines.
func (f *faker) code(meanLength int) string {
	const minLinesToRepeat, repeatedLines, rememberedLines = 60, 8, 2000
	var text strings.Builder
	length := f.length(meanLength)
	for text.Len() < length {
		if len(f.codeLines) > minLinesToRepeat && f.oneIn(5) {
			start := f.random.IntN(len(f.codeLines) - repeatedLines)
			text.WriteString(strings.Join(f.codeLines[start:start+repeatedLines], ""))
			continue
		}
		format := pick(f.random, codeFormats...)
		line := fmt.Sprintf(format, f.identifier(), f.identifier(), f.identifier())
		text.WriteString(line)
		f.codeLines = f.codeLines[max(0, len(f.codeLines)-rememberedLines):]
		f.codeLines = append(f.codeLines, line)
	}
	return text.String()
}

// output returns lines such as a test runner prints.
func (f *faker) output(meanLength int) string {
	var text strings.Builder
	length := f.length(meanLength)
	for text.Len() < length {
		file := f.filePath()
		line := f.random.IntN(2000)
		status := pick(f.random, "ok", "ok", "\x1b[32mPASS\x1b[0m", "warning:", "error:")
		milliseconds := f.length(500)
		fmt.Fprintf(&text, "%s:%d: %s %s %s (%d ms)\n", file, line, status, f.word(), f.identifier(), milliseconds)
	}
	return text.String()
}

// commits returns lines such as git log prints. Their hashes are words that occur nowhere else.
func (f *faker) commits(meanLength int) string {
	var text strings.Builder
	length := f.length(meanLength)
	for text.Len() < length {
		fmt.Fprintf(&text, "%07x %s\n", f.random.IntN(1<<28), f.title())
	}
	return text.String()
}
