package codex

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

const (
	patchStart = "*** Begin Patch"
	// patchedHeading comes before the list of the files that a patch changed.
	patchedHeading = "Success. Updated the following files:\n"
)

// changeKind is what a patch does to a file. The client reports the files in this order.
type changeKind uint8

const (
	added changeKind = iota
	updated
	deleted
)

// change is what a patch does to one file.
type change struct {
	kind changeKind
	file string
	// text is a diff for an updated file, and otherwise all of the file.
	text string
	// quoted is the text in JSON, if the line has it so.
	quoted rawjson.Value
}

func (c change) call(withEdits bool) sessions.Call {
	textKey := [...]string{added: "content", updated: "diff", deleted: "deleted"}[c.kind]
	if !c.quoted.IsString() {
		c.quoted = rawjson.Value(rawjson.Quote(c.text))
	}
	input := `{"path":` + rawjson.Quote(c.file) + `,"` + textKey + `":` + string(c.quoted) + "}"
	call := sessions.Call{Action: sessions.EditsFile, Argument: c.file, File: c.file, Input: sessions.NewInput(input, nil)}
	if c.kind == added {
		call.Form = sessions.WritesWhole
	}
	if !withEdits || c.text == "" {
		return call
	}
	switch c.kind {
	case added:
		call.Edits = []sessions.Edit{{New: c.text}}
	case deleted:
		call.Edits = []sessions.Edit{{Old: c.text}}
	case updated:
		for _, hunk := range hunksOf(c.text) {
			edit := editOf(hunk)
			if edit.Old == "" { // No line says where the new ones go.
				call.Form = sessions.ChangesPart
			}
			call.Edits = append(call.Edits, edit)
		}
	}
	return call
}

func (c change) fileRecord() *sessions.FileRecord {
	content := strings.Clone(c.text)
	switch c.kind {
	case added:
		return &sessions.FileRecord{After: &content}
	case deleted:
		return &sessions.FileRecord{Before: &content, After: new(string)}
	}
	return &sessions.FileRecord{Hunks: hunksOf(content)}
}

// hunksOf reads a unified diff, or the model's own form of one, whose hunks have no line numbers.
func hunksOf(diff string) (hunks []sessions.Hunk) {
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		isHeader := strings.HasPrefix(line, "@@")
		if isHeader || hunks == nil {
			hunks = append(hunks, sessions.Hunk{})
		}
		hunk := &hunks[len(hunks)-1]
		if isHeader {
			oldRange, newRange, _ := strings.Cut(line, " +")
			_, _ = fmt.Sscanf(oldRange, "@@ -%d", &hunk.OldStart)
			_, _ = fmt.Sscanf(newRange, "%d", &hunk.NewStart)
		} else {
			hunk.Lines = append(hunk.Lines, cmp.Or(line, " "))
		}
	}
	return slices.DeleteFunc(hunks, func(hunk sessions.Hunk) bool { return len(hunk.Lines) == 0 })
}

func editOf(hunk sessions.Hunk) sessions.Edit {
	var before, after strings.Builder
	for i, line := range hunk.Lines {
		content := line[1:]
		lacksLineFeed := i+1 < len(hunk.Lines) && hunk.Lines[i+1][0] == '\\'
		if !lacksLineFeed {
			content += "\n"
		}
		if line[0] == ' ' || line[0] == '-' {
			before.WriteString(content)
		}
		if line[0] == ' ' || line[0] == '+' {
			after.WriteString(content)
		}
	}
	return sessions.Edit{Old: before.String(), New: after.String()}
}

// readChanges reads a patch as the client reports it, and shows it as one call for each file.
func (r *reader) readChanges(id string) {
	count := 0
	r.get("changes").Members(func(escapedPath string, value rawjson.Value) {
		c := change{
			kind:   updated,
			file:   cmp.Or(value.Get("move_path").Text(), rawjson.Value(`"`+escapedPath+`"`).Text()),
			quoted: cmp.Or(value.Get("unified_diff"), value.Get("content")),
		}
		if !r.options.OnlyText || r.options.FileRecords {
			c.text = c.quoted.Text()
		}
		switch value.Get("type").Text() {
		case "add":
			c.kind = added
		case "delete":
			c.kind = deleted
		case "update":
			c.text, _, _ = strings.Cut(c.text, "\n\nMoved to: ")
		}
		callID := nthCallID(id, count)
		count++
		r.emitCall(patchTool, callID, c.call(!r.options.OnlyText))
		if r.options.OnlyDialogue {
			return
		}
		result := r.statusResult()
		result.CreatedFile = c.kind == added
		if r.options.FileRecords && !result.Unsuccessful {
			result.File = c.fileRecord()
		}
		output := [...]string{added: "Added", updated: "Updated", deleted: "Deleted"}[c.kind]
		if result.Unsuccessful {
			output = r.get("stderr").Text()
		}
		r.emitResult(callID, output, result)
	})
}

// patchIn returns the patch that a call applies, if any. Older models give it to the shell.
func patchIn(tool, script string, arguments rawjson.Value) string {
	if tool == patchTool {
		return arguments.Get("input").Text()
	}
	if !strings.HasPrefix(script, patchTool) {
		return ""
	}
	if command := arguments.Get("command"); command.IsArray() {
		return textOf(command)
	}
	return script
}

// parsePatch reads a patch as the model writes it.
func parsePatch(patch string) (changes []change) {
	_, patch, _ = strings.Cut(patch, patchStart)
	patch, _, _ = strings.Cut(patch, "\n*** End Patch")
	for _, section := range strings.Split(patch, "\n*** ")[1:] {
		heading, body, _ := strings.Cut(section, "\n")
		verb, file, _ := strings.Cut(strings.TrimSpace(heading), ": ")
		if body != "" {
			body += "\n"
		}
		switch {
		case verb == "Add File":
			content := strings.ReplaceAll(strings.TrimPrefix(body, "+"), "\n+", "\n")
			changes = append(changes, change{kind: added, file: file, text: content})
		case verb == "Delete File":
			changes = append(changes, change{kind: deleted, file: file})
		case verb == "Update File":
			changes = append(changes, change{kind: updated, file: file, text: body})
		case len(changes) > 0: // "Move to" or "End of File"
			last := &changes[len(changes)-1]
			last.file = cmp.Or(file, last.file)
			last.text += body
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.kind, b.kind) })
	return changes
}

func (r *reader) emitPatch(id string, changes []change, workdir string) {
	for n, c := range changes {
		c.file = resolve(workdir, c.file)
		if !anypath.IsAbs(c.file) {
			c.file = resolve(r.dirs.at(r.file, r.current.Offset), c.file)
		}
		r.emitCall(patchTool, nthCallID(id, n), c.call(!r.options.OnlyText))
	}
}

// resolve makes a path absolute, if the directory is known.
func resolve(dir, file string) string {
	if dir == "" || anypath.IsAbs(file) {
		return file
	}
	file = path.Clean(file)
	if file == "." {
		return dir
	}
	if strings.HasPrefix(dir, "/") {
		return path.Join(dir, file)
	}
	return anypath.Join(dir, file)
}
