package gemini

import (
	"cmp"
	"fmt"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

// outcome is what a call gave back to the model.
type outcome struct {
	output string
	failed bool
	// others are the parts that are no text, such as images.
	others []rawjson.Value
}

// outcomeOf reads the result of a finished call, without the client's markup.
func outcomeOf(call *toolCall, scratch *[]byte) outcome {
	o := outcome{failed: call.status == `"error"` || call.status == `"cancelled"`}
	var texts []string
	call.result.Items(func(part rawjson.Value) {
		if answer := part.Get("functionResponse"); answer != "" {
			texts = append(texts, responseText(answer.Get("response"), scratch))
			answer.Get("parts").Items(func(inner rawjson.Value) { o.others = append(o.others, inner) })
		} else if words := part.Get("text"); words != "" {
			texts = append(texts, words.TextIn(scratch))
		} else {
			o.others = append(o.others, part)
		}
	})
	o.output = strings.Join(texts, "\n")
	if o.output == "" {
		o.output = cmp.Or(call.result.Text(), call.display.Text())
	}
	if inner, isWrapped := strings.CutPrefix(o.output, "<untrusted_context>\n"); isWrapped {
		o.output = strings.TrimSuffix(inner, "\n</untrusted_context>")
	}
	if call.name == shellTool {
		o.readShellReport()
	}
	return o
}

func responseText(response rawjson.Value, scratch *[]byte) string {
	if words := cmp.Or(response.Get("output"), response.Get("error")); words.IsString() {
		return words.TextIn(scratch)
	}
	return readableTextIn(response)
}

// readShellReport leaves of the client's report on a command what it printed, and the lines that tell of a failure.
// Older clients start the report with the command, and also have the lines that say that all went well.
func (o *outcome) readShellReport() {
	printed, isReport := strings.CutPrefix(o.output, "Output: ")
	if strings.HasPrefix(o.output, "Command: ") {
		_, printed, isReport = strings.Cut(o.output, "\nOutput: ")
	}
	if !isReport {
		return
	}
	failures := ""
	// Each label is taken at most once, from the last line up, so that the command's own lines are not mistaken for more.
	for _, label := range []string{"Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: "} {
		lineFeed := strings.LastIndexByte(printed, '\n')
		value, hasLabel := strings.CutPrefix(printed[lineFeed+1:], label)
		isFine := value == "(none)" || value == "0"
		if lineFeed < 0 || !hasLabel || label == "Error: " && !isFine {
			continue
		}
		if !isFine && (label == "Signal: " || label == "Exit Code: ") {
			o.failed = true
			failures = printed[lineFeed:] + failures
		}
		printed = printed[:lineFeed]
	}
	if printed == "(empty)" {
		printed = ""
	}
	o.output = strings.TrimPrefix(printed+failures, "\n")
}

// emitResult emits a call's result, and then each image in it.
func (d *decoder) emitResult(call *toolCall) {
	o := outcomeOf(call, &d.scratch)
	result := sessions.Result{Output: o.output, Unsuccessful: o.failed}
	switch {
	case call.status == `"cancelled"`:
		result.Declined = true
		result.Output = ""
	case o.failed:
		result.Denied = call.status == `"error"` && strings.Contains(o.output, "denied by policy")
	case call.name == replaceTool || call.name == writeTool:
		_, result.Output, _ = strings.Cut(o.output, "\n") // The first line is the client's confirmation.
	}
	if !d.options.OnlyText {
		result.Subagent = call.agentID.Text()
		result.SavedFile = savedFileIn(o.output)
		result.CreatedFile = call.name == writeTool && strings.HasPrefix(o.output, "Successfully created") ||
			call.name == replaceTool && strings.HasPrefix(o.output, "Created new file")
	}
	if d.options.FileRecords {
		result.File = fileRecordOf(call)
	}
	callID := call.id.Text()
	d.emit(sessions.Message{
		Kind: sessions.ToolResult, Text: o.output, CallID: callID, Failed: o.failed, Result: result, Time: timeOf(call.timestamp),
	})
	for _, part := range o.others {
		m := otherPart(part)
		m.CallID = callID
		d.emit(m)
	}
}

// savedFileIn gives the name of the file in which the client put an output that was too large.
func savedFileIn(output string) string {
	const longestNotice = 1 << 10
	_, rest, found := strings.Cut(output[:min(len(output), longestNotice)], "For full output see: ")
	file, _, _ := strings.Cut(rest, "\n")
	if !found || !strings.Contains(file, toolOutputsDir) {
		return ""
	}
	return anypath.Base(file)
}

// fileRecordOf reads what the client shows of an edit.
func fileRecordOf(call *toolCall) *sessions.FileRecord {
	file := new(sessions.FileRecord)
	isNew := call.display.Get("isNewFile") == "true"
	call.display.Members(func(key string, v rawjson.Value) {
		switch {
		case !v.IsString():
		case key == "originalContent" && !isNew:
			file.Before = new(v.TextCopy())
		case key == "newContent":
			file.After = new(v.TextCopy())
		case key == "fileDiff":
			file.Hunks = hunksIn(v.TextCopy())
		}
	})
	return file
}

// hunksIn reads a unified diff of one file.
func hunksIn(diff string) (hunks []sessions.Hunk) {
	for line := range strings.Lines(diff) {
		var hunk sessions.Hunk
		if oldRange, newRange, isHeader := strings.Cut(line, " +"); isHeader && strings.HasPrefix(line, "@@ -") {
			_, _ = fmt.Sscanf(oldRange, "@@ -%d", &hunk.OldStart) // A hunk with no numbers is still worth showing.
			_, _ = fmt.Sscanf(newRange, "%d", &hunk.NewStart)
			hunks = append(hunks, hunk)
		} else if len(hunks) > 0 {
			last := &hunks[len(hunks)-1]
			last.Lines = append(last.Lines, cmp.Or(strings.TrimSuffix(line, "\n"), " "))
		}
	}
	return hunks
}
