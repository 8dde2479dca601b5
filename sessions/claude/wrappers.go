package claude

import (
	"cmp"
	"strings"

	"ccs/sessions"
)

// element is a piece of the client's markup: <name attributes>body</name>.
type element struct{ attributes, body string }

// cutElement cuts the first element with a name out of content. The closing tag may repeat the attributes, or be missing.
func cutElement(content, name string) (before string, found element, after string, ok bool) {
	before, rest, ok := strings.Cut(content, "<"+name)
	if !ok || !endsTagName(rest) {
		return content, element{}, "", false
	}
	found.attributes, rest, _ = strings.Cut(rest, ">")
	found.body, rest, _ = strings.Cut(rest, "</"+name)
	_, after, _ = strings.Cut(rest, ">")
	return before, found, after, true
}

func endsTagName(rest string) bool { return rest != "" && (rest[0] == '>' || rest[0] == ' ') }

func (e element) attribute(name string) string {
	_, value, _ := strings.Cut(e.attributes, " "+name+`="`)
	value, _, _ = strings.Cut(value, `"`)
	return value
}

// startsWithTag reports whether content starts with an element. It builds no string, since it runs for every prompt.
func startsWithTag(content, name string) bool {
	return strings.HasPrefix(content, "<") && strings.HasPrefix(content[1:], name) && endsTagName(content[1+len(name):])
}

// inTag returns the text of the first element with a name, or nothing.
func inTag(content, name string) string {
	_, found, _, _ := cutElement(content, name)
	return strings.TrimSpace(found.body)
}

// agentTags wrap what another agent says to this session.
var agentTags = []string{"teammate-message", "cross-session-message", "agent-message", "channel"}

// taskTags wrap the news that a background task has ended.
var taskTags = []string{"task-notification", "agent-notification", "bash-notification"}

// reportIn reads a user text that comes from another agent or from a background task.
func reportIn(content string) (report sessions.Message, isReport bool) {
	for _, tag := range taskTags {
		if startsWithTag(content, tag) {
			news := inTag(content, "summary") + "\n\n" + inTag(content, "result")
			return sessions.Message{Kind: sessions.Report, Name: "a background task", Text: strings.TrimSpace(news)}, true
		}
	}
	for _, tag := range agentTags {
		if startsWithTag(content, tag) {
			return agentReport(content, tag), true
		}
	}
	return sessions.Message{}, false
}

// agentReport joins the messages in a text. If they have several senders, each is named before its message.
func agentReport(content, tag string) sessions.Message {
	report := sessions.Message{Kind: sessions.Report}
	var parts []string
	for {
		_, message, after, found := cutElement(content, tag)
		if !found {
			break
		}
		sender := cmp.Or(message.attribute("teammate_id"), message.attribute("from"), message.attribute("source"), anotherAgent)
		report.Name = cmp.Or(report.Name, sender)
		if sender != report.Name {
			parts = append(parts, "From "+sender+":")
		}
		parts = append(parts, strings.TrimSpace(message.body))
		content = after
	}
	report.Text = strings.Join(parts, "\n\n")
	return report
}

const anotherAgent = "another agent"

// separatePastes takes the markup off the long pastes in a prompt. It returns the whole, and the words that were typed around them.
func separatePastes(prompt string) (whole, typed string) {
	const tag = "pasted_content"
	if !strings.Contains(prompt, "<"+tag) {
		return prompt, prompt
	}
	var all, outside strings.Builder
	for prompt != "" {
		before, paste, after, _ := cutElement(prompt, tag)
		all.WriteString(before + strings.Trim(paste.body, "\n"))
		outside.WriteString(before)
		prompt = after
	}
	return trimKeepingIndent(all.String()), strings.TrimSpace(outside.String())
}

// withoutResultMarkup takes off the tags that the client puts around a tool's output.
func withoutResultMarkup(output string) string {
	switch {
	case startsWithTag(output, "tool_use_error"):
		return inTag(output, "tool_use_error")
	case startsWithTag(output, "persisted-output"):
		return inTag(output, "persisted-output")
	case startsWithTag(output, "retrieval_status"):
		status := cmp.Or(inTag(output, "status"), inTag(output, "retrieval_status"))
		return strings.TrimSpace(status + "\n" + inTag(output, "output") + "\n" + inTag(output, "error"))
	case strings.HasSuffix(output, "</usage>"):
		before, usage, _, _ := cutElement(output, "usage")
		return before + usage.body
	}
	return output
}

// peerReport reads a text that is known to come from another agent. The client may have put words of its own around the message.
func peerReport(content string) sessions.Message {
	for _, tag := range agentTags {
		if report := agentReport(content, tag); report.Text != "" {
			return report
		}
	}
	return sessions.Message{Kind: sessions.Report, Name: anotherAgent, Text: content}
}
