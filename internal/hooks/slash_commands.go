package hooks

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"ccs/internal/app"
	"ccs/internal/disk"
	"ccs/internal/launch"
	"ccs/internal/text"
	"ccs/sessions"
)

const (
	// The client passes on 10,000 characters of a hook's text.
	longestAnswer = 9500
	// A command that takes longer than this goes on in the background. For a batch, the wait is shorter.
	patience      = time.Minute
	batchPatience = 5 * time.Second
	// The client indents an answer by this much.
	margin       = 4
	defaultWidth = 80

	goesOn = "It goes on in the background."
)

// Command is one of ccs's commands, such as list, to be carried out for a caller.
type Command struct {
	Caller app.Caller
	Name   string
	Args   []string
	// Out gets the command's results and messages, in colour, laid out for Width columns.
	Out   io.Writer
	Width int
}

// CommandRunner carries out a command in this process. A slash command such as /sessions:list has the flags and the output
// of `ccs list`, so the command line supplies the runner and both exist once.
type CommandRunner func(ctx context.Context, command Command)

// commandName is "list" for /sessions:list, and empty for /sessions itself.
func (e event) commandName() (name string, isOurs bool) {
	if e.Command == "sessions" {
		return "", true
	}
	return strings.CutPrefix(e.Command, "sessions:")
}

// answer is the reply that shows a command's output, and then its error if it has one.
func answer(content string, err error) reply {
	if err != nil {
		content = strings.TrimSpace(content + "\n" + text.Printable("ccs: "+err.Error()))
	}
	return reply{answer: cmp.Or(content, "Done.")}
}

func (h *hook) slashCommand(ctx context.Context, name string) reply {
	switch name {
	case "":
		return h.showLast(ctx)
	case "resume":
		return h.bringIn(ctx)
	case searchSkill:
		return h.recall(ctx, h.Arguments)
	case "title":
		return answer(h.setTitle(ctx))
	case "clear":
		return answer(h.saveBeforeClear(ctx))
	case "search", "list", "settings", "save", "ui":
		return answer(h.runOrDetach(ctx, name))
	case "export":
		return answer(h.export(ctx))
	case "import", "summarize":
		return answer(h.runInWorker(name))
	}
	return reply{}
}

// argsFor is what the user typed after a slash command, with what the command needs inside the client.
func (h *hook) argsFor(name string) []string {
	keepPhrases := name == "search"
	args := split(h.Arguments, keepPhrases)
	switch {
	case name == "ui":
		return append(args, "--background")
	case name == "export" && h.exportNeedsFile():
		return append([]string{"--output", app.ExportDir(h.caller)}, args...)
	}
	return args
}

// exportNeedsFile reports whether /sessions:export is of a whole conversation, which is too long for the screen, and names no file.
func (h *hook) exportNeedsFile() bool {
	return !slices.ContainsFunc(split(h.Arguments, false), func(arg string) bool {
		return arg == "--summary" || strings.HasPrefix(arg, "--output") || strings.HasPrefix(arg, "-o")
	})
}

// export answers /sessions:export.
func (h *hook) export(ctx context.Context) (string, error) {
	if h.exportNeedsFile() && app.ExportDir(h.caller) == "" {
		return "Where should it go? This directory is in a git tree. Add --output PATH, or --output . to write it here.", nil
	}
	return h.runOrDetach(ctx, "export")
}

func (h *hook) runTo(ctx context.Context, out io.Writer, name string, args []string) {
	columns, _ := strconv.Atoi(os.Getenv("COLUMNS"))
	h.commands(ctx, Command{Caller: h.caller, Name: name, Args: args, Out: out, Width: cmp.Or(columns, defaultWidth) - margin})
}

// run carries out a command, and returns as much of its output as an answer has room for.
func (h *hook) run(ctx context.Context, name string, args []string) string {
	var output answerBuffer
	h.runTo(ctx, &output, name, args)
	return fitAnswer(string(output), name)
}

// answerBuffer holds the start of an output, up to longestAnswer bytes, and discards the rest.
type answerBuffer []byte

func (b *answerBuffer) Write(data []byte) (int, error) {
	room := longestAnswer - len(*b)
	*b = append(*b, data[:min(len(data), room)]...)
	return len(data), nil
}

// fitAnswer trims a command's output. If that was cut off at longestAnswer, it drops the broken line and says so.
func fitAnswer(output, name string) string {
	if len(output) < longestAnswer {
		return strings.Trim(output, "\n")
	}
	wholeLines := output[:strings.LastIndexByte(output, '\n')+1]
	return strings.Trim(strings.TrimRight(wholeLines, "\n")+"\nThere is more; `ccs "+name+"` in a terminal shows it all.", "\n")
}

// runOrDetach carries out a command. If that outlasts the hook's patience, it is stopped, and a worker takes it up again.
func (h *hook) runOrDetach(ctx context.Context, name string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	output := h.run(ctx, name, h.argsFor(name))
	if ctx.Err() == nil {
		return output, nil
	}
	slog.Debug("a slash command outlasted the hook, and goes to a worker", "command", name)
	if err := h.detach(); err != nil {
		return "", err
	}
	return goesOn, nil
}

// target finds the session that a command names, by default the previous one. All the words that are not flags
// make one REF, so that a title needs no quotes.
func (h *hook) target(ctx context.Context, name string) (s *sessions.Session, flags []string, err error) {
	var words []string
	for _, arg := range h.argsFor(name) {
		if strings.HasPrefix(arg, "--") {
			flags = append(flags, arg)
		} else {
			words = append(words, arg)
		}
	}
	s, err = h.app.FindToOpen(ctx, h.caller, cmp.Or(strings.Join(words, " "), app.Previous))
	return s, flags, err
}

// showLast answers /sessions.
func (h *hook) showLast(ctx context.Context) reply {
	s, flags, err := h.target(ctx, "show")
	if err != nil {
		return answer("", err)
	}
	card := h.run(ctx, "show", append(flags, h.app.Ref(s)))
	return reply{answer: card + "\n/sessions:resume " + text.Printable(s.ShortID()) + " brings it into this conversation."}
}

// bringIn answers /sessions:resume by giving the model a recap. With a flag such as --print, it shows the resume command instead.
func (h *hook) bringIn(ctx context.Context) reply {
	s, flags, err := h.target(ctx, "resume")
	if err != nil {
		return answer("", err)
	}
	var extra []string
	for _, flag := range flags {
		if flag == launch.SkipPermissions {
			extra = append(extra, flag)
		} else if flag != "--context" {
			return answer(h.run(ctx, "resume", append(flags, "--print", h.app.Ref(s))), nil)
		}
	}
	recap, err := h.app.Recap(ctx, s)
	if err != nil {
		return answer("", err)
	}
	notice := fmt.Sprintf("Brought in “%s”. To reopen the original:\n%s", s.Title, h.app.OfferResume(s, extra...).Command)
	return reply{context: recap.Primer, notice: notice}
}

// typedTitle is the argument of /sessions:title, without quotes that enclose all of it.
func (h *hook) typedTitle() string {
	title := h.Arguments
	if words := h.argsFor("title"); len(words) == 1 {
		title = words[0]
	}
	return text.OneLine(title, sessions.MaxCustomTitle)
}

func (h *hook) setTitle(ctx context.Context) (string, error) {
	title := h.typedTitle()
	if title == "" {
		return titleQuestion("/sessions:title"), nil
	}
	var err error
	if disk.Exists(h.Transcript) {
		_, err = h.app.Rename(ctx, h.caller, h.Transcript, title, app.ChangeOptions{})
	} else {
		err = h.detach() // The worker waits for the transcript.
	}
	if err != nil {
		return "", err
	}
	return "This session is now “" + text.Printable(title) + "”.", nil
}

func (h *hook) saveBeforeClear(ctx context.Context) (string, error) {
	if !disk.Exists(h.Transcript) {
		return "There is nothing to save yet.", nil
	}
	_, err := h.app.Save(ctx, h.caller, []string{h.Transcript}, sessions.TagPreClear, app.ChangeOptions{LockTimeout: patience})
	if err != nil {
		return "The session was NOT saved.", err
	}
	return "Saved as " + h.Session + ". Now type /clear.", nil
}
