package secrets

import (
	"cmp"
	"context"
	"hash/maphash"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"ccs/internal/rawjson"
	"ccs/internal/redact"
	"ccs/internal/scrub"
	"ccs/internal/text"
	"ccs/sessions"
)

// stretchBytes is how much of a file of plain text is looked at in one piece.
const stretchBytes = 8 << 20

// finder gives the secrets in a text. key is the name of the JSON member that the text is the value of,
// if that name may say that it is a secret.
type finder func(key, content string) []redact.Secret

// match is a secret where it stands. Its value is only valid during the visit.
type match struct {
	value string
	redact.Secret
	// offset and end bound its line or, in plain text, its stretch.
	offset, end int64
}

// byRules is the finder of the masking rules.
func byRules(key, content string) []redact.Secret {
	const shortest = 3
	if len(content) < shortest {
		return nil
	}
	// Images and signatures are much of a transcript, and any run of letters turns up in them by chance.
	if sample, isEncoded := encodedSample(content); isEncoded {
		found := findUnder(key, sample)
		if len(found) == 0 || found[0].Start != 0 {
			return nil
		}
	}
	return slices.DeleteFunc(findUnder(key, content), func(found redact.Secret) bool {
		// What a scrub left in the place of a value can look like one.
		value := content[found.Start:found.End]
		return scrub.IsInMarker(value)
	})
}

func findUnder(key, content string) []redact.Secret {
	if key == "" {
		return redact.Find(content)
	}
	return redact.FindInValue(key, content)
}

// encodedSample returns the start of a long text if that is nothing but base64.
func encodedSample(content string) (sample string, isEncoded bool) {
	const sampleLength = 256
	if len(content) < sampleLength {
		return "", false
	}
	sample = content[:sampleLength]
	for _, c := range []byte(sample) {
		isLetter := c|' ' >= 'a' && c|' ' <= 'z'
		if !isLetter && (c < '0' || c > '9') && c != '+' && c != '/' {
			return "", false
		}
	}
	return sample, !strings.ContainsAny(content, " \n")
}

// fileReader visits the secrets of one file.
type fileReader struct {
	ctx  context.Context
	file sessions.File
	// name says by its extension how the file is to be read, unless holdsRecords is set.
	name         string
	holdsRecords bool
	find         finder
	// mayHold, if set, picks the lines that are worth decoding.
	mayHold func(raw string) bool
	visit   func(match) error
	// onlyFirst stops the reader after one line or stretch.
	onlyFirst bool
	// end, if set, stops the reader of records at the first line that starts there or later.
	end int64

	// visited counts the matches.
	visited int
	scratch []byte
	// namesSecret remembers the answers of redact.NamesSecret, since every record has the same few keys.
	namesSecret map[string]bool
	// harmless has hashes of long strings that hold no secret. Records repeat most of a tool's output, and often whole files.
	harmless map[uint64]struct{}
	seed     maphash.Seed
}

// lookAtString looks at one JSON string of a line.
func (r *fileReader) lookAtString(key string, v rawjson.Value, line sessions.Line) error {
	const shortestRemembered, mostRemembered = 128, 1 << 16
	if r.harmless == nil || len(r.harmless)+len(r.namesSecret) > mostRemembered {
		r.namesSecret = map[string]bool{}
		r.harmless = map[uint64]struct{}{}
		r.seed = maphash.MakeSeed()
	}
	namesSecret, isKnown := r.namesSecret[key]
	if !isKnown {
		namesSecret = redact.NamesSecret(key)
		r.namesSecret[strings.Clone(key)] = namesSecret
	}
	scratch := r.scratch
	if namesSecret {
		return r.look(key, v.TextIn(&scratch), line)
	}
	if len(v) < shortestRemembered {
		return r.look("", v.TextIn(&scratch), line)
	}
	hash := maphash.String(r.seed, string(v))
	if _, isHarmless := r.harmless[hash]; isHarmless {
		return nil
	}
	visitedBefore := r.visited
	err := r.look("", v.TextIn(&scratch), line)
	if r.visited == visitedBefore {
		r.harmless[hash] = struct{}{}
	}
	return err
}

// scratchBuffers hold the memory into which strings are decoded. A longer one gets memory of its own, which is not kept.
var scratchBuffers = sync.Pool{New: func() any { return new(scratchBuffer) }}

type scratchBuffer [512 << 10]byte

// read starts at an offset, and returns the one to start at when the file has grown.
func (r *fileReader) read(from int64) (next int64, err error) {
	scratch := scratchBuffers.Get().(*scratchBuffer)
	defer scratchBuffers.Put(scratch)
	r.scratch = scratch[:0]
	if !r.holdsRecords && path.Ext(r.name) != ".jsonl" {
		return 0, r.readText(from)
	}
	next = from
	if from >= r.endOrSize() {
		return next, nil
	}
	err = sessions.Lines(r.file, from, r.file.Size(), func(line sessions.Line) error {
		if line.Terminated() {
			next = line.End()
		}
		if r.mayHold != nil && !r.mayHold(line.Text) {
			return r.ctx.Err()
		}
		isLast := r.onlyFirst || line.End() >= r.endOrSize()
		if err := r.readJSON(line); err != nil || !isLast {
			return err
		}
		return sessions.ErrStop
	})
	return next, err
}

func (r *fileReader) endOrSize() int64 { return cmp.Or(r.end, r.file.Size()) }

// readJSON looks at every string of a line, not just at its messages: a record can hold a whole file that no reader shows.
func (r *fileReader) readJSON(line sessions.Line) (err error) {
	look := func(key string, v rawjson.Value) {
		if err == nil {
			err = r.lookAtString(key, v, line)
		}
	}
	rest := strings.TrimSpace(line.Text)
	if rawjson.Value(rest).IsArray() && gjson.Valid(rest) {
		rawjson.Value(rest).EachString(look)
		return err
	}
	length := rawjson.Members(rest, func(key string, v rawjson.Value) {
		if v.IsString() {
			look(key, v)
		} else {
			v.EachString(look)
		}
	})
	if err == nil && length < len(rest) {
		err = r.look("", unescapeTorn(rest[length:]), line)
	}
	if err != nil {
		return err
	}
	return r.ctx.Err()
}

// unescapeTorn makes text of what is not whole JSON. The quotes that end its strings become line feeds.
func unescapeTorn(raw string) string {
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `"`, "\n").Replace(raw)
}

// readText reads in stretches of whole lines. A file that is not text is left out.
func (r *fileReader) readText(from int64) error {
	const sniffed = 1024
	size := r.file.Size()
	buffer := make([]byte, min(stretchBytes, max(size-from, 0)))
	for from < size {
		data, err := sessions.ReadAt(r.file, buffer, from, size)
		stretch := text.View(data)
		isBinary := from == 0 && strings.Contains(stretch[:min(len(stretch), sniffed)], "\x00")
		if err != nil || stretch == "" || isBinary {
			return err
		}
		if end := strings.LastIndexByte(stretch, '\n'); end > 0 && from+int64(len(stretch)) < size {
			stretch = stretch[:end+1]
		}
		line := sessions.Line{Offset: from, Text: stretch}
		if path.Ext(r.name) == ".json" && gjson.Valid(stretch) {
			err = r.readJSON(line)
		} else {
			err = r.look("", stretch, line)
		}
		if err != nil || r.onlyFirst {
			return err
		}
		from = line.End()
	}
	return r.ctx.Err()
}

// look visits the secrets of a text. It takes out colours first, since `grep --color` puts them between a name and its value.
func (r *fileReader) look(key, content string, line sessions.Line) error {
	if strings.IndexByte(content, '\x1b') < 0 {
		return r.visitAll(key, content, line)
	}
	for piece := range redact.Pieces(content) {
		if err := r.visitAll(key, text.Printable(piece), line); err != nil {
			return err
		}
	}
	return nil
}

func (r *fileReader) visitAll(key, content string, line sessions.Line) error {
	for _, found := range r.find(key, content) {
		r.visited++
		m := match{value: content[found.Start:found.End], Secret: found, offset: line.Offset, end: line.End()}
		if err := r.visit(m); err != nil {
			return err
		}
	}
	return nil
}
