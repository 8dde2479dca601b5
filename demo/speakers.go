package demo

import (
	"fmt"
	"strings"

	"ccs/internal/text"
	"ccs/sessions/claude"
)

// CustomCommand appends a slash command of the user's own, and the instructions that it stands for.
func (t *Transcript) CustomCommand(name, arguments, instructions string) *Transcript {
	const format = "<command-message>%s</command-message>\n<command-name>/%[1]s</command-name>\n<command-args>%s</command-args>"
	t.User(quote(fmt.Sprintf(format, name, arguments)), "")
	t.addHistory(strings.TrimSpace("/"+name+" "+arguments), "")
	return t.User("["+textBlock(instructions)+"]", `,"isMeta":true`)
}

// BuiltInCommand appends a command that the client answers by itself, such as /model.
func (t *Transcript) BuiltInCommand(name, output string) *Transcript {
	const format = "<command-name>/%s</command-name>\n<command-message>%[1]s</command-message>\n<command-args></command-args>"
	t.User(quote(fmt.Sprintf(format, name)), "")
	t.addHistory("/"+name, "")
	return t.User(quote("<local-command-stdout>"+output+"</local-command-stdout>"), "")
}

// PromptFromIDE appends a prompt that was typed with a file open in an editor.
func (t *Transcript) PromptFromIDE(file, prompt string) *Transcript {
	t.User("["+textBlock("<ide_opened_file>"+file+" is open</ide_opened_file>")+","+textBlock(prompt)+"]", "")
	t.addHistory(prompt, "")
	return t
}

// PromptWithPaste appends a prompt that follows a long paste. The prompt history has the paste in a file of its own.
func (t *Transcript) PromptWithPaste(paste, prompt string) *Transcript {
	hash := fmt.Sprintf("%016x", text.Hash(paste))
	t.File(claude.PastesDir+"/"+hash+".txt", paste)
	const format = "<pasted_content id=%q>\n%s\n</pasted_content id=%[1]q>\n\n%[3]s"
	t.User(quote(fmt.Sprintf(format, hash[:4], paste, prompt)), "")
	shown := fmt.Sprintf("[Pasted text #1 +%d lines] %s", strings.Count(paste, "\n"), prompt)
	t.addHistory(shown, `"1":{"id":1,"type":"text","contentHash":"`+hash+`"}`)
	return t
}

// PromptWithDocument appends a prompt with a text document attached.
func (t *Transcript) PromptWithDocument(title, content, prompt string) *Transcript {
	const format = `{"type":"document","title":%s,"source":{"type":"text","media_type":"text/plain","data":%s}}`
	t.User("["+fmt.Sprintf(format, quote(title), quote(content))+","+textBlock(prompt)+"]", "")
	t.addHistory(prompt, "")
	return t
}

// PromptDuringTurn appends a prompt that was typed while the model was working.
func (t *Transcript) PromptDuringTurn(prompt string) *Transcript {
	t.Meta("queue-operation", `"operation":"enqueue","content":`+quote(prompt))
	t.Meta("queue-operation", `"operation":"remove","reason":"absorbed_mid_turn","content":`+quote(prompt))
	t.addHistory(prompt, "")
	return t.queuedCommand("human", prompt)
}

// PeerMessage appends what another session sent during a turn.
func (t *Transcript) PeerMessage(message string) *Transcript { return t.queuedCommand("peer", message) }

func (t *Transcript) queuedCommand(origin, prompt string) *Transcript {
	const format = `"attachment":{"type":"queued_command","commandMode":"prompt","origin":{"kind":%q},"prompt":%s}`
	return t.Record("attachment", fmt.Sprintf(format, origin, quote(prompt)))
}

// TeammateMessage appends what another agent of a team said.
func (t *Transcript) TeammateMessage(teammate, summary, message string) *Transcript {
	const format = "<teammate-message teammate_id=%q summary=%q>\n%s\n</teammate-message>"
	return t.User(quote(fmt.Sprintf(format, teammate, summary, message)), "")
}

// TaskNotification appends the notice that a background task has ended.
func (t *Transcript) TaskNotification(summary, result string) *Transcript {
	const format = "<task-notification>\n<task-id>a%06x</task-id>\n<status>completed</status>\n" +
		"<summary>%s</summary>\n<result>%s</result>\n</task-notification>"
	notice := quote(fmt.Sprintf(format, t.random.IntN(1<<24), summary, result))
	return t.Meta("queue-operation", `"operation":"enqueue","content":`+notice).User(notice, "")
}

// Recap appends the client's own account of the work so far.
func (t *Transcript) Recap(recap string) *Transcript {
	return t.Record("system", `"subtype":"away_summary","content":`+quote(recap+" (disable recaps in /config)"))
}

// PullRequest records that the session worked on a pull request of a repository such as "owner/name".
func (t *Transcript) PullRequest(repository string, number int) *Transcript {
	url := fmt.Sprintf("https://example.com/%s/pull/%d", repository, number)
	return t.Meta("pr-link", fmt.Sprintf(`"prNumber":%d,"prUrl":%s,"prRepository":%s`, number, quote(url), quote(repository)))
}

// WebSearch appends a search that the API ran, and its one result.
func (t *Transcript) WebSearch(query, title, url string) *Transcript {
	const format = `[{"type":"web_search_result","title":%s,"url":%s,"encrypted_content":%q}]`
	return t.serverTool("web_search", `{"query":`+quote(query)+"}", fmt.Sprintf(format, quote(title), quote(url), t.randomBase64(300)))
}

// Advice appends a question to the advisor, and its answer.
func (t *Transcript) Advice(advice string) *Transcript {
	return t.serverTool("advisor", "{}", `{"type":"advisor_result","text":`+quote(advice)+"}")
}

// serverTool appends the call of a tool that the API runs, and its result. input and content are JSON.
func (t *Transcript) serverTool(name, input, content string) *Transcript {
	id := t.randomID("srvtoolu")
	t.Assistant(fmt.Sprintf(`{"type":"server_tool_use","id":%q,"name":%q,"input":%s}`, id, name, input))
	return t.Assistant(fmt.Sprintf(`{"type":"%s_tool_result","tool_use_id":%q,"content":%s}`, name, id, content))
}

// Progress appends a running command's output. The next record does not follow it, since a resume would then lose the history.
func (t *Transcript) Progress(output string) *Transcript {
	parent := t.parentUUID
	return t.Record("progress", `"data":{"type":"bash_progress","fullOutput":`+quote(output)+"}").RewindTo(parent)
}

func textBlock(content string) string { return `{"type":"text","text":` + quote(content) + "}" }
