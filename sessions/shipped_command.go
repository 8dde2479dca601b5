package sessions

import (
	"path"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/text"
)

// MayShip is a quick test of whether a text, which may still be in JSON, can hold a command that commits or opens a pull request.
func MayShip(script string) bool {
	return strings.Contains(script, " commit") && strings.Contains(script, "git") || strings.Contains(script, "pr create")
}

// commitCall is one `git commit` in a script.
type commitCall struct {
	// subject is empty if the script does not show it.
	subject, dir, branch string
	amends               bool
	// silent is set if git's own report may not reach the output.
	silent bool
	// decidesStatus is set if the script can only succeed when this command does.
	decidesStatus bool
	// conditional is set if the script may succeed without running it.
	conditional bool
	// pushFollows is set if a push runs only once this command has succeeded.
	pushFollows bool
}

// shippingScript is what a script sets out to ship.
type shippingScript struct {
	commits          []commitCall
	opensPullRequest bool
	// otherGit lists the other subcommands of git that it runs.
	otherGit []string
}

func readShippingScript(awaited AwaitedCommand) (script shippingScript) {
	dir, branch := awaited.Dir, awaited.Branch
	commands := splitScript(awaited.Command)
	for i, command := range commands {
		program, arguments := command.program()
		switch {
		case program == "cd" && len(arguments) > 0:
			dir = dirFrom(dir, arguments[0])
		case program == "gh":
			at := slices.Index(arguments, "pr")
			script.opensPullRequest = script.opensPullRequest || at >= 0 && slices.Index(arguments, "create") == at+1
		case program != "git":
		default:
			gitDir, subcommand, options := splitGit(dir, arguments)
			if subcommand == "checkout" || subcommand == "switch" {
				branch = ""
			}
			if subcommand != "commit" || slices.Contains(options, "--dry-run") || slices.Contains(options, "--help") {
				script.otherGit = append(script.otherGit, subcommand)
				continue
			}
			call := commitCall{dir: gitDir}
			if gitDir == awaited.Dir {
				call.branch = branch
			}
			call.readOptions(options, command.input)
			call.readPlace(commands, i)
			script.commits = append(script.commits, call)
		}
	}
	return script
}

// program returns the program that a command runs, past the keywords, wrappers and variables before it.
func (c *shellCommand) program() (name string, arguments []string) {
	leading := []string{"if", "then", "else", "do", "{", "!", "time", "env", "command", "sudo", "timeout"}
	for i, word := range c.words {
		isDuration := i > 0 && c.words[i-1] == "timeout"
		if !slices.Contains(leading, word) && !strings.Contains(word, "=") && !isDuration {
			return strings.TrimSuffix(path.Base(word), ".exe"), c.words[i+1:]
		}
	}
	return "", nil
}

func dirFrom(current, given string) string {
	if current == "" || anypath.IsAbs(given) || strings.HasPrefix(given, "~") {
		return path.Clean(given)
	}
	return path.Join(current, given)
}

// splitGit reads git's own options, which come before the subcommand.
func splitGit(dir string, arguments []string) (gitDir, subcommand string, options []string) {
	for i := 0; i < len(arguments); i++ {
		switch word := arguments[i]; {
		case word == "-C" && i+1 < len(arguments):
			i++
			dir = dirFrom(dir, arguments[i])
		case word == "-c" || word == "--git-dir" || word == "--work-tree":
			i++
		case !strings.HasPrefix(word, "-"):
			return dir, word, arguments[i+1:]
		}
	}
	return dir, "", nil
}

func (c *commitCall) readOptions(options []string, input string) {
	var messages []string
	for i := 0; i < len(options) && options[i] != "--"; i++ {
		option := options[i]
		var message string
		hasMessage := false
		switch {
		case option == "--amend":
			c.amends = true
		case option == "--quiet" || option == ">":
			c.silent = true
		case strings.HasPrefix(option, "--message"):
			_, message, _ = strings.Cut(option, "=")
			hasMessage = true
		case strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--"):
			var letters string
			letters, message, hasMessage = strings.Cut(option, "m")
			c.silent = c.silent || strings.Contains(letters, "q")
		}
		if hasMessage && message == "" && i+1 < len(options) {
			i++
			message = options[i]
		}
		if hasMessage {
			messages = append(messages, message)
		}
	}
	c.subject = subjectOf(append(messages, input)[0])
}

// subjectOf is a message's first paragraph on one line, as git has it. It is empty if the shell would fill it in.
func subjectOf(message string) string {
	const longestSubject = 1000
	paragraph, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(message, "\r", "")), "\n\n")
	if strings.HasPrefix(paragraph, "$") {
		return ""
	}
	return strings.Clone(text.OneLine(paragraph, longestSubject))
}

// readPlace notes what the operators around a script's command say about it.
func (c *commitCall) readPlace(commands []*shellCommand, index int) {
	command := commands[index]
	c.silent = c.silent || command.next == "|"
	c.conditional = index > 0 && commands[index-1].next == "||" || command.words[0] == "then" || command.words[0] == "else"
	for index+1 < len(commands) && commands[index].next == "&&" {
		index++
		program, arguments := commands[index].program()
		c.pushFollows = c.pushFollows || program == "git" && slices.Contains(arguments, "push")
	}
	c.decidesStatus = index == len(commands)-1 && commands[index].next == ";"
}
