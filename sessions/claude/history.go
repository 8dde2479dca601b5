package claude

import (
	"strings"
	"time"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

// HistoryLine is one prompt in history.jsonl, the client's up-arrow list.
type HistoryLine struct {
	// Text is the line without its line feed. Like the other strings, it is only valid during a visit.
	Text               string
	SessionID, Project string
	// At is in Unix milliseconds.
	At int64

	display, project rawjson.Value
}

// ParseHistoryLine reads what it can. A line that is not a record has only Text.
func ParseHistoryLine(line string) HistoryLine {
	unparsed := HistoryLine{Text: strings.TrimSuffix(line, "\n")}
	parsed := unparsed
	record := skipPadding(unparsed.Text)
	length := rawjson.Members(record, func(key string, v rawjson.Value) {
		switch key {
		case "sessionId":
			parsed.SessionID = v.Text()
		case "project":
			parsed.Project = v.Text()
			parsed.project = v
		case "timestamp":
			parsed.At = v.Count()
		case "display":
			parsed.display = v
		}
	})
	if length == 0 || skipPadding(record[length:]) != "" {
		return unparsed
	}
	return parsed
}

// Prompt is what was typed.
func (h HistoryLine) Prompt() string { return h.display.Text() }

// IsPrompt is false for a slash command.
func (h HistoryLine) IsPrompt() bool { return h.Prompt() != "" && !sessions.IsCommand(h.Prompt()) }

// largestPaste is the size of the largest paste that is read from a file.
const largestPaste = 16 << 20

// standIn is the line as a record of a transcript, with what was pasted into it.
func (h HistoryLine) standIn(home Home) string {
	prompt := h.Prompt()
	if !h.IsPrompt() {
		prompt = "<command-name>" + prompt + "</command-name>"
	}
	h.pastes().Members(func(_ string, pasted rawjson.Value) {
		if content := home.pastedText(pasted); content != "" {
			prompt += "\n\n" + content
		}
	})
	return StandIn("user", prompt, h.Project, "", time.UnixMilli(h.At))
}

// pastedText returns a paste's text, from the line itself or from its file. It is empty for an image, and if the file is gone.
func (h Home) pastedText(pasted rawjson.Value) string {
	if pasted.Get("type") != `"text"` {
		return ""
	}
	inline := pasted.Get("content").Text()
	name := pasteFile(pasted)
	if inline != "" || name == "" {
		return inline
	}
	content, _ := disk.ReadSmall(h.Path(name), largestPaste) // The prompt's own placeholder still marks the paste.
	return string(content)
}

// pasteFile names the file that holds a long paste. It is empty for any other.
func pasteFile(pasted rawjson.Value) string {
	hash := pasted.Get("contentHash").Text()
	if !IsName(hash) {
		return ""
	}
	return PastesDir + "/" + hash + ".txt"
}

// PasteFiles lists the files in which the client keeps the line's long pastes. The names outlive the visit.
func (h HistoryLine) PasteFiles() (names []string) {
	if !strings.Contains(h.Text, `"contentHash"`) {
		return nil
	}
	h.pastes().Members(func(_ string, pasted rawjson.Value) {
		if name := pasteFile(pasted); name != "" {
			names = append(names, name)
		}
	})
	return names
}

// pastes is the object that has a member for each thing that was pasted into the prompt.
func (h HistoryLine) pastes() rawjson.Value {
	return rawjson.Value(skipPadding(h.Text)).Get("pastedContents")
}

// WithProject returns the line with another project directory.
func (h HistoryLine) WithProject(dir string) string {
	if h.project == "" {
		return h.Text
	}
	start := rawjson.OffsetIn(h.Text, h.project)
	return h.Text[:start] + rawjson.Quote(dir) + h.Text[start+len(h.project):]
}

// History visits the lines of history.jsonl, if there is one.
func (h Home) History(visit func(HistoryLine)) error {
	f, err := h.Open(HistoryFile)
	if disk.IsMissing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	return sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		visit(ParseHistoryLine(line.Text))
		return nil
	})
}
