package claude

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"ccs/internal/rawjson"
)

// StructureError says that a text is part of the records' structure, without which the client cannot read a session.
type StructureError struct {
	// Part says which part, such as "a record's cwd". It never holds the text.
	Part string
}

func (e *StructureError) Error() string {
	return "the text is part of " + e.Part + ", which Claude Code needs in order to read the session"
}

// ScrubLine applies replace to what is said in a line of records, and keeps every other byte. A line that was valid JSON stays so.
// If replace keeps the length of what it is given, the line keeps its length.
// replace gets text as it stands in the line, with its escapes. If it would change the structure, the error is a StructureError.
func ScrubLine(line string, replace func(string) string) (string, error) {
	replaced := replace(line)
	record := strings.TrimRight(skipPadding(line), space)
	if replaced == line || !rawjson.Value(record).IsObject() || !gjson.Valid(record) {
		return replaced, nil
	}
	s := lineScrubber{line: line, replace: replace}
	s.visit("", rawjson.Value(record), position{})
	if s.err != nil {
		return "", s.err
	}
	scrubbed := s.out.String() + line[s.copied:]
	if replace(scrubbed) != scrubbed || !gjson.Valid(skipPadding(scrubbed)) {
		return "", &StructureError{Part: "the JSON of a record"}
	}
	return scrubbed, nil
}

// lineScrubber writes a new line while it visits the values of the old one in order.
type lineScrubber struct {
	line    string
	replace func(string) string
	out     strings.Builder
	// copied is how much of line has been dealt with.
	copied int
	err    error
}

// position is where in a record a value is.
type position struct {
	depth int
	// inToolData is set inside a tool's input or result, whose members mean nothing to the client's reader.
	inToolData bool
}

// put writes text in place of a part of the line.
func (s *lineScrubber) put(part rawjson.Value, text string) {
	start := rawjson.OffsetIn(s.line, part)
	s.out.WriteString(s.line[s.copied:start])
	s.out.WriteString(text)
	s.copied = start + len(part)
}

func (s *lineScrubber) refuse(part string) {
	if s.err == nil {
		s.err = &StructureError{Part: part}
	}
}

func (s *lineScrubber) visit(key string, v rawjson.Value, at position) {
	const deepest = 64 // Each level scans its text again, so unlimited nesting would take quadratic time.
	replaced := s.replace(string(v))
	if replaced == string(v) {
		return
	}
	at.depth++
	switch {
	case at.depth > deepest:
		s.put(v, replaced)
	case v.IsObject():
		s.visitObject(v, at)
	case v.IsArray():
		v.Items(func(item rawjson.Value) { s.visit(key, item, at) })
	case !at.inToolData && (isStructural(key) || !v.IsString()):
		s.refuse("a record's " + s.replace(key))
	case v.IsString():
		s.put(v, `"`+s.replace(string(v[1:len(v)-1]))+`"`)
	default:
		s.put(v, `"`+strings.Repeat("*", max(0, len(v)-2))+`"`) // A marker is no number, so it needs quotes.
	}
}

func (s *lineScrubber) visitObject(object rawjson.Value, at position) {
	if !at.inToolData && object.Get("type") == `"thinking"` && s.unsignThinking(object) {
		return
	}
	object.Members(func(key string, member rawjson.Value) {
		if replaced := s.replace(key); replaced != key {
			if isFieldName(key, at) {
				s.refuse("the name of a field")
			}
			s.put(rawjson.Value(key), replaced)
		}
		inner := at
		inner.inToolData = at.inToolData || holdsToolData(key)
		s.visit(key, member, inner)
	})
}

// unsignThinking turns a thinking block into a block of text, if its thinking is to be edited. The API refuses
// edited thinking under its old signature, and also with an empty one or none, and the client sends all three.
// The signature must go in any case, because it holds the thinking in encrypted form.
func (s *lineScrubber) unsignThinking(block rawjson.Value) (done bool) {
	thinking := block.Get("thinking")
	if !thinking.IsString() {
		return false
	}
	said := string(thinking[1 : len(thinking)-1])
	replaced := s.replace(said)
	if replaced == said {
		return false
	}
	text := `{"type":"text","text":"(Thinking) ` + replaced + `"`
	if len(text) >= len(block) {
		text = `{"type":"text","text":"` + replaced + `"`
	}
	s.put(block, text+strings.Repeat(" ", max(0, len(block)-len(text)-1))+"}")
	return true
}

func holdsToolData(key string) bool {
	return slices.Contains([]string{"input", "wireToolInputs", "toolUseResult", "mcpMeta"}, key)
}

// isFieldName tells a name that a program chose from a key that is data, such as a question or a token.
func isFieldName(key string, at position) bool {
	return !strings.ContainsFunc(key, func(r rune) bool {
		if r >= '0' && r <= '9' {
			return at.inToolData
		}
		return r != '_' && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// isStructural reports whether the client needs a field's value as it is, to link records or to find files.
func isStructural(key string) bool {
	const names = `type subtype role id uuid name model version timestamp slug cwd project entrypoint userType
		stop_reason media_type signature contentHash backupFileName trackingPath realParentDir worktreePath`
	endsWith := func(suffix string) bool { return strings.HasSuffix(key, suffix) }
	suffixes := []string{"Id", "ID", "_id", "Uuid", "UUID", "Cwd"}
	return slices.Contains(strings.Fields(names), key) || slices.ContainsFunc(suffixes, endsWith)
}

// IsCheckpoint reports whether a file is the client's copy of one of the user's own files, which /rewind writes back.
func IsCheckpoint(name string) bool { return strings.HasPrefix(name, CheckpointsDir+"/") }

// HoldsConversation reports whether the client writes a file of the data dir from what was said and done in sessions.
// The other files are its settings, its login, and what the user has installed.
func HoldsConversation(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	others := []string{HistoryFile, PastesDir, jobsDir, teamsDir, usageDir, "shell-snapshots", "telemetry", "agent-memory"}
	return HoldsSessionFiles(top) || slices.Contains(others, top)
}

// HoldsLogin reports whether a file of the data dir has the client's own keys, which ccs never reads.
func HoldsLogin(name string) bool {
	return name == ".credentials.json" || strings.HasPrefix(name, registryDir+"/") && strings.HasSuffix(name, ".key")
}

// HasRecordStructure reports whether a file is a transcript or the prompt history. Uploads and tool output may only be named like one.
func HasRecordStructure(name string) bool {
	return name == HistoryFile || strings.HasPrefix(name, ProjectsDir+"/") && HoldsRecords(name)
}

// IsDescription reports whether a file is one JSON object that describes a session, such as a task, a job's state or ccs's notes.
// Like a record, it must keep its structure.
func IsDescription(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	switch top {
	case ProjectsDir:
		return strings.HasSuffix(name, AgentMetaExt) || path.Base(name) == TitleFile
	case jobsDir:
		return path.Base(name) == "state.json"
	case tasksDir, teamsDir, usageDir, OwnDir:
		return path.Ext(name) == ".json"
	}
	return false
}
