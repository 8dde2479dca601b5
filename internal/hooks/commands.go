package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"ccs/internal/app"
	"ccs/internal/disk"
	"ccs/internal/launch"
	"ccs/internal/text"
	"ccs/sessions"
)

const (
	searchSkill                 = "session-search"
	defaultResults, defaultDays = 10, 90
	// The client passes on 10,000 characters of a hook's text.
	longestAnswer, candidatesRoom = 9500, 8500
	// A command that takes longer goes on in the background.
	patience, patienceWithBatches = time.Minute, 5 * time.Second
	// The client indents an answer.
	margin = 4
)

func answer(content string, err error) reply {
	if err != nil {
		content = strings.TrimSpace(content + "\n" + text.Printable("ccs: "+err.Error()))
	}
	return reply{answer: cmp.Or(content, "Done.")}
}

func (h *hook) command(ctx context.Context, name string) reply {
	_ = os.Chdir(h.Dir) // If it is gone, commands that need it say so.
	args := split(h.Arguments, name == "search")
	switch name {
	case "":
		return h.showLast(ctx, args)
	case "resume":
		return h.bringIn(ctx, args)
	case searchSkill:
		return h.recall(ctx, h.Arguments)
	case "title":
		return answer(h.title(ctx))
	case "clear":
		return answer(h.saveBeforeClear(ctx))
	case "export":
		// A whole conversation is too long for the screen.
		if !slices.ContainsFunc(args, func(arg string) bool {
			return arg == "--summary" || strings.HasPrefix(arg, "--output") || strings.HasPrefix(arg, "-o")
		}) {
			args = append([]string{"--output", "."}, args...)
		}
		return answer(h.run(patience, name, args...))
	case "search", "list", "settings", "save":
		return answer(h.run(patience, name, args...))
	case "ui":
		return answer(h.run(patience, name, append(args, "--background")...))
	case "import", "summarize":
		return answer(h.run(patienceWithBatches, name, args...))
	}
	return reply{}
}

// split parts words at spaces outside quotes. Unlike a shell it expands nothing, and leaves apostrophes
// within a word and backslashes alone. With phrases, double quotes stay on any word but a flag's value.
func split(text string, phrases bool) (words []string) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		end := strings.IndexFunc(text+" ", unicode.IsSpace)
		word, opening := text[:end], 0
		if flag, _, found := strings.Cut(word, "="); found && strings.HasPrefix(flag, "--") {
			opening = len(flag) + 1
		}
		isValue := opening > 0 || len(words) > 0 && strings.HasPrefix(words[len(words)-1], "--")
		if quote := text[opening:min(opening+1, len(text))]; quote == "'" || quote == `"` && (isValue || !phrases) {
			if inside, _, closed := strings.Cut(text[opening+1:], quote); closed {
				word, end = text[:opening]+inside, opening+len(inside)+2
			}
		}
		words, text = append(words, word), text[end:]
	}
	return words
}

// run has the command line do the work, and returns what it printed.
func (h *hook) run(wait time.Duration, name string, args ...string) (string, error) {
	cmd, err := launch.Detached(append([]string{name, "--claude-dir", h.app.Home.Dir}, args...)...)
	if err != nil {
		return "", err
	}
	// A pipe would end the command when this process goes.
	output, err := os.CreateTemp("", "ccs-")
	if err != nil {
		return "", err
	}
	_ = os.Remove(output.Name()) // Windows only lets it go once it is closed.
	defer func() {
		_ = output.Close()
		_ = os.Remove(output.Name())
	}()
	columns, _ := strconv.Atoi(os.Getenv("COLUMNS"))
	cmd.Env = append(os.Environ(), app.CallerVariable+"="+h.Session, "CLICOLOR_FORCE=1", fmt.Sprint("COLUMNS=", cmp.Or(columns, 80)-margin))
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return "", err
	}
	done, ending := make(chan struct{}), ""
	go func() {
		_ = cmd.Wait() // A failure has printed its cause.
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(wait):
		ending = "\nIt goes on in the background."
	}
	text, err := io.ReadAll(io.NewSectionReader(output, 0, longestAnswer))
	if len(text) == longestAnswer {
		text, ending = text[:strings.LastIndexByte(string(text), '\n')+1], "\nThere is more; `ccs "+name+"` in a terminal shows it all."+ending
	}
	return strings.Trim(strings.TrimRight(string(text), "\n")+ending, "\n"), err
}

// target takes the words that are not flags for one REF, so that a title needs no quotes.
func (h *hook) target(ctx context.Context, args []string) (s *sessions.Session, flags []string, err error) {
	var words []string
	for _, arg := range args {
		if strings.HasPrefix(arg, "--") {
			flags = append(flags, arg)
		} else {
			words = append(words, arg)
		}
	}
	s, err = h.app.Find(ctx, h.caller, cmp.Or(strings.Join(words, " "), app.Previous))
	return s, flags, err
}

func (h *hook) showLast(ctx context.Context, args []string) reply {
	s, flags, err := h.target(ctx, args)
	if err != nil {
		return answer("", err)
	}
	content, err := h.run(patience, "show", append(flags, h.app.Ref(s))...)
	return answer(content+"\n/sessions:resume "+text.Printable(s.ShortID())+" brings it into this conversation.", err)
}

func (h *hook) bringIn(ctx context.Context, args []string) reply {
	s, flags, err := h.target(ctx, args)
	if err != nil {
		return answer("", err)
	}
	extra := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag != launch.SkipPermissions })
	if slices.ContainsFunc(flags, func(flag string) bool { return flag != launch.SkipPermissions && flag != "--context" }) {
		return answer(h.run(patience, "resume", append(flags, "--print", h.app.Ref(s))...))
	}
	earlier, err := h.app.Recap(s)
	if err != nil {
		return answer("", err)
	}
	return reply{context: earlier.Primer, notice: fmt.Sprintf("Brought in “%s”. To reopen the original:\n%s", s.Title, h.app.ResumeCommand(s, extra...))}
}

func (h *hook) title(ctx context.Context) (string, error) {
	if words := split(h.Arguments, false); len(words) == 1 {
		h.Arguments = words[0]
	}
	if h.Arguments = text.OneLine(h.Arguments, sessions.MaxCustomTitle); h.Arguments == "" {
		return "What are we working on? Answer with /sessions:title and a few words.", nil
	}
	var err error
	if disk.Exists(h.Transcript) {
		_, err = h.app.Rename(ctx, h.caller, h.Transcript, h.Arguments, app.ChangeOptions{})
	} else {
		err = h.detach()
	}
	if err != nil {
		return "", err
	}
	return "This session is now “" + text.Printable(h.Arguments) + "”.", nil
}

func (h *hook) saveBeforeClear(ctx context.Context) (string, error) {
	if !disk.Exists(h.Transcript) {
		return "There is nothing to save yet.", nil
	}
	if _, err := h.app.Save(ctx, h.caller, []string{h.Transcript}, sessions.TagPreClear, app.ChangeOptions{Patience: patience}); err != nil {
		return "The session was NOT saved.", err
	}
	return "Saved as " + h.Session + ". Now type /clear.", nil
}

// recall takes the skill's arguments: a query, then perhaps a number of results and a number of days.
func (h *hook) recall(ctx context.Context, arguments string) reply {
	words, numbers := strings.Fields(arguments), []int(nil)
	for len(words) > 1 && len(numbers) < 2 {
		n, _ := strconv.Atoi(words[len(words)-1])
		if n < 1 {
			break
		}
		words, numbers = words[:len(words)-1], append([]int{n}, numbers...)
	}
	// Nobody asks for 404 results: that number is part of the query.
	for len(numbers) > 0 && numbers[0] > 50 {
		words, numbers = append(words, strconv.Itoa(numbers[0])), numbers[1:]
	}
	numbers = append(numbers, []int{defaultResults, defaultDays}[len(numbers):]...)
	text, err := "", errors.New("there is no query; ask the user what to look for")
	if len(words) > 0 {
		text, err = h.app.Recall(ctx, h.caller, strings.Join(words, " "), numbers[0], min(numbers[1], 36500), candidatesRoom)
	}
	if err != nil {
		text = "ccs could not search: " + err.Error()
	}
	return reply{context: text}
}
