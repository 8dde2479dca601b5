package scrub_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	. "ccs/internal/fixture"
	"ccs/internal/scrub"
)

// escape writes a text as the inside of a JSON string, and picks at random among the forms that each character has.
func escape(random *rand.Rand, text string) (escaped string) {
	for _, char := range text {
		usual, _ := json.Marshal(string(char))
		switch {
		case char != '\\' && random.IntN(8) == 0:
			for _, unit := range utf16.Encode([]rune{char}) {
				escaped += fmt.Sprintf(`\u%04X`, unit)
			}
		case char == '/':
			escaped += `\/`
		default:
			escaped += string(usual[1 : len(usual)-1])
		}
	}
	return escaped
}

func TestEveryEscapedFormIsCoveredAndJSONStaysValid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("nu0a/\\\"\n<é🌙")
	for range 3000 {
		text := "<"
		for range 8 {
			text += string(alphabet[random.IntN(len(alphabet))])
		}
		layers := 1 + random.IntN(3)
		line := "left " + text + " right"
		for range layers {
			line = `"` + escape(random, line) + `"`
		}
		scrubbed, count := scrub.New(text).Replace([]byte(line))
		Equal(t, [2]int{count, len(scrubbed)}, [2]int{1, len(line)})
		plain := string(scrubbed)
		for range layers {
			Must(t, json.Unmarshal([]byte(plain), &plain))
		}
		Equal(t, plain, "left "+scrub.Marker(len(plain)-len("left  right"))+" right")
	}
}

func TestAMatchNeverSplitsAnEscape(t *testing.T) {
	Equal(t, scrub.New("north-by-west").ReplaceString(`"a\north-by-west"`), `"a\n[scrubbed**]"`)
	Equal(t, scrub.New(`west-by-north\`).ReplaceString(`"west-by-north\""`), `"[scrubbed***]\""`)
}

func TestAStreamIsScrubbedAsItsBytesAre(t *testing.T) {
	const text = `pass"word/12345`
	matcher := scrub.New(text)
	for shift := range 3 {
		data := []byte(strings.Repeat(" ", shift*7) + strings.Repeat(`pass\"word\/12345\\`, 60_000))
		want, wanted := matcher.Replace(data)
		var got bytes.Buffer
		count, err := matcher.Copy(&got, bytes.NewReader(data))
		Must(t, err)
		Equal(t, [2]int{count, wanted}, [2]int{60_000, 60_000})
		Equal(t, bytes.Equal(got.Bytes(), want), true)
	}
}

func TestARecordRecognisesItsTextWithoutHoldingIt(t *testing.T) {
	for text, line := range map[string]string{
		"hunter2hunter":             `"mysql -phunter2hunter"`,
		"two words é":               `"a\ntwo words \u00e9."`,
		"a-long-one-glued-to-words": "xa-long-one-glued-to-wordsx",
	} {
		record := scrub.NewRecord(text)
		Lacks(t, record.Encode(), text)
		matcher := scrub.Recognising([]scrub.Record{record})
		Equal(t, matcher.Contains([]byte("hunter2huntes and other words of any length")), false)
		Contains(t, matcher.ReplaceString(line), "[scrubbed")
		Equal(t, matcher.ReplaceString("x"+text+"x"), "x"+scrub.Marker(len(text))+"x")
	}
}
