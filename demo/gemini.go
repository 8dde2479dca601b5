package demo

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"
)

// GeminiChat builds a made-up transcript of Gemini CLI, line by line as the client writes it.
type GeminiChat struct {
	ID, Dir string
	// Now is the time of the next line.
	Now time.Time
	// Tokens is the total of all its replies, without those of its subagents.
	Tokens int64

	random *rand.Rand
	// name is the file's path in the project's chats.
	name      string
	lines     strings.Builder
	subagents []*GeminiChat
}

// NewGeminiChat begins a session.
func NewGeminiChat(seed uint64, dir string, at time.Time) *GeminiChat {
	c := &GeminiChat{Dir: dir, Now: at, random: rand.New(rand.NewPCG(seed, 6))}
	c.begin("main")
	c.name = "session-" + at.UTC().Format("2006-01-02T15-04") + "-" + c.ID[:8] + ".jsonl"
	c.Prompt("<session_context>\nThis is the Gemini CLI.\n</session_context>")
	return c
}

func (c *GeminiChat) begin(kind string) {
	c.ID = c.newID()
	c.Raw(fmt.Sprintf(`{"sessionId":%q,"projectHash":"%x","startTime":%q,"lastUpdated":%[3]q,"kind":%q}`,
		c.ID, sha256.Sum256([]byte(c.Dir)), c.timestamp(), kind))
}

func (c *GeminiChat) newID() string {
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x",
		c.random.Uint32(), c.random.IntN(1<<16), c.random.IntN(1<<12), c.random.IntN(1<<12), c.random.Int64N(1<<48))
}

func (c *GeminiChat) timestamp() string { return c.Now.UTC().Format("2006-01-02T15:04:05.000Z") }

// Text is the transcript so far.
func (c *GeminiChat) Text() string { return c.lines.String() }

// Raw adds a line.
func (c *GeminiChat) Raw(line string) *GeminiChat {
	c.lines.WriteString(line)
	c.lines.WriteByte('\n')
	return c
}

// openMessage starts the JSON of a new message, and leaves it open for more members.
func (c *GeminiChat) openMessage(kind, content string) (id, json string) {
	c.Now = c.Now.Add(2 * time.Second)
	id = c.newID()
	return id, fmt.Sprintf(`{"id":%q,"timestamp":%q,"type":%q,"content":%s`, id, c.timestamp(), kind, content)
}

// add writes the first version of a message.
func (c *GeminiChat) add(open string) *GeminiChat {
	return c.Raw(open + "}").Raw(`{"$set":{"lastUpdated":"` + c.timestamp() + `"}}`)
}

func textParts(text string) string { return `[{"text":` + quote(text) + "}]" }

// Prompt adds what the user typed, and returns its id.
func (c *GeminiChat) Prompt(text string) string {
	id, open := c.openMessage("user", textParts(text))
	c.add(open)
	return id
}

// Reply adds a message of the model that calls no tool.
func (c *GeminiChat) Reply(text string) *GeminiChat { return c.add(c.openReply(text, "")) }

func (c *GeminiChat) openReply(text, thought string) string {
	if thought != "" {
		thought = `{"subject":"Planning","description":` + quote(thought) + "}"
	}
	input := int64(9000 + c.lines.Len()/16%200_000)
	c.Tokens += input + 70
	_, open := c.openMessage("gemini", quote(text))
	return open + fmt.Sprintf(`,"thoughts":[%s],"tokens":{"input":%d,"output":50,"cached":%d,"thoughts":20,"tool":0,"total":%d},`+
		`"model":"gemini-2.5-pro"`, thought, input, input/2, input+70)
}

// GeminiStep is a message of the model that ends in a tool call.
type GeminiStep struct {
	Thought, Text string
	// Args is JSON. MoreMembers is empty, or more of the finished call's JSON, starting with a comma.
	Tool, Args, Output, MoreMembers string
}

// Step adds a step as the client does: the message, then again with its call, then again with the result, and the result once more.
func (c *GeminiChat) Step(step GeminiStep) *GeminiChat {
	open := c.openReply(step.Text, step.Thought)
	c.add(open)
	callID := step.Tool + "_" + c.newID()
	open += fmt.Sprintf(`,"toolCalls":[{"id":%q,"name":%q,"args":%s,"timestamp":%q`, callID, step.Tool, step.Args, c.timestamp())
	c.Raw(open + `,"status":"scheduled"}]}`)
	result := fmt.Sprintf(`[{"functionResponse":{"id":%q,"name":%q,"response":{"output":%s}}}]`, callID, step.Tool, quote(step.Output))
	c.Raw(open + `,"status":"success","result":` + result + step.MoreMembers + "}]}")
	_, answer := c.openMessage("user", result)
	return c.add(answer)
}

// GeminiCommand is a step that runs a shell command.
func GeminiCommand(command, output string) GeminiStep {
	return GeminiStep{
		Tool: "run_shell_command", Args: `{"command":` + quote(command) + "}", MoreMembers: `,"resultDisplay":` + quote(output),
		Output: "<untrusted_context>\nOutput: " + output + "\nProcess Group PGID: 4242\n</untrusted_context>",
	}
}

// GeminiEdit is a step that replaces the last lines of a file, which follow its unchanged ones.
func GeminiEdit(file, unchanged, oldText, newText string) GeminiStep {
	diff := fmt.Sprintf("--- %s\n+++ %[1]s\n@@ -%d +%[2]d @@\n", file, strings.Count(unchanged, "\n")+1)
	for line := range strings.Lines(oldText) {
		diff += "-" + line
	}
	for line := range strings.Lines(newText) {
		diff += "+" + line
	}
	return GeminiStep{
		Tool:   "replace",
		Args:   fmt.Sprintf(`{"file_path":%s,"old_string":%s,"new_string":%s}`, quote(file), quote(oldText), quote(newText)),
		Output: "Successfully modified file: " + file + " (1 replacements). Here is the updated code:\n" + newText,
		MoreMembers: fmt.Sprintf(`,"resultDisplay":{"fileDiff":%s,"originalContent":%s,"newContent":%s,"isNewFile":false}`,
			quote(diff), quote(unchanged+oldText), quote(unchanged+newText)),
	}
}

// Subagent has the model begin a subagent, and returns that one's transcript.
func (c *GeminiChat) Subagent(task, report string) *GeminiChat {
	agent := &GeminiChat{Dir: c.Dir, Now: c.Now, random: c.random}
	agent.begin("subagent")
	agent.name = c.ID + "/" + agent.ID + ".jsonl"
	agent.Prompt(task)
	c.subagents = append(c.subagents, agent)
	args := `{"prompt":` + quote(task) + "}"
	c.Step(GeminiStep{Tool: "invoke_agent", Args: args, Output: report, MoreMembers: `,"agentId":` + quote(agent.ID)})
	return agent
}

// RewindTo takes back a prompt and all after it.
func (c *GeminiChat) RewindTo(prompt string) *GeminiChat {
	return c.Raw(`{"$rewindTo":` + quote(prompt) + "}")
}

// Compress adds a summary, and copies of the texts that the compression keeps, which are prompts and replies in turn.
func (c *GeminiChat) Compress(summary string, kept ...string) *GeminiChat {
	c.Raw(`{"$set":{"sessionId":` + quote(c.ID) + "}}")
	for i, text := range append([]string{summary, "Got it. Thanks for the additional context!"}, kept...) {
		_, open := c.openMessage([]string{"user", "gemini"}[i%2], textParts(text))
		c.Raw(open + "}")
	}
	return c.Raw(`{"$patch":{"removeIds":[]}}`)
}

// Title adds the summary that a later run of the client gives the session.
func (c *GeminiChat) Title(title string) *GeminiChat {
	return c.Raw(`{"$set":{"summary":` + quote(title) + "}}")
}

// Path is where Write puts the transcript.
func (c *GeminiChat) Path(dataDir string) string {
	return filepath.Join(c.projectIn(dataDir), "chats", filepath.FromSlash(c.name))
}

func (c *GeminiChat) projectIn(dataDir string) string {
	return filepath.Join(dataDir, "tmp", filepath.Base(c.Dir))
}

// Write stores the session, its subagents and the note of its directory.
func (c *GeminiChat) Write(dataDir string) error {
	for _, chat := range append([]*GeminiChat{c}, c.subagents...) {
		if err := createFile(chat.Path(dataDir), []byte(chat.Text())); err != nil {
			return err
		}
	}
	return createFile(filepath.Join(c.projectIn(dataDir), ".project_root"), []byte(c.Dir))
}
