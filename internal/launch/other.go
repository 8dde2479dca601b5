package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"ccs/internal/anypath"
	"ccs/internal/shell"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// OtherClient is the client of an agent other than Claude Code.
type OtherClient struct {
	sessions.Client
	// Value is that of the variable that moves its data dir. It is absolute, or empty.
	Value string
}

// Other describes a client, pointed at the data dir that this process reads.
func Other(client sessions.Client) *OtherClient {
	other := &OtherClient{Client: client, Value: os.Getenv(client.Program().Variable)}
	// The client starts in another directory, where a relative path would lead elsewhere.
	if absolute, err := anypath.Expand(other.Value); other.Value != "" && err == nil {
		other.Value = absolute
	}
	return other
}

// ResumeOther is the command that continues a session of another agent in dir.
// Among the extra arguments, SkipPermissions stands for the client's own such flag.
func ResumeOther(home claude.Home, s *sessions.Session, dir string, extra []string) (Command, error) {
	resumption, err := s.Client().Resume(s, dir)
	if err != nil {
		return Command{}, err
	}
	program := s.Client().Program()
	args := slices.Concat([]string{program.Command}, resumption.Args, extra)
	if i := slices.Index(args, SkipPermissions); i >= 0 {
		args[i] = program.SkipPermissions
	}
	command := Command{Home: home, Other: Other(s.Client()), Dir: dir, Args: args, First: resumption.First, SessionID: s.ID}
	command.Name = anypath.Base(dir)
	command.Title = s.Title
	return command, nil
}

// assignment sets the variable at the start of a shell line. It is empty if there is nothing to set.
func (o *OtherClient) assignment() string {
	if o == nil || o.Value == "" {
		return ""
	}
	return o.Program().Variable + "=" + shell.Quote(o.Value) + " "
}

// withVariable returns an environment in which the variable has its absolute value.
func (o *OtherClient) withVariable(env []string) []string {
	if o == nil || o.Value == "" {
		return env
	}
	prefix := o.Program().Variable + "="
	env = slices.DeleteFunc(env, func(entry string) bool { return entry == prefix+os.Getenv(o.Program().Variable) })
	return append(env, prefix+o.Value)
}

// Label names the command's client for people.
func (c Command) Label() string {
	if c.Other != nil {
		return c.Other.Label()
	}
	return claude.Format.Label()
}

// RunFirst does the run that must come before the command, if there is one, and takes it off the command.
func (c *Command) RunFirst(ctx context.Context) error {
	program, err := c.Program()
	if err != nil || c.First == nil {
		return err
	}
	first := exec.CommandContext(ctx, program, c.First...)
	first.Dir = c.Dir
	first.Env = c.Environ()
	if output, err := first.CombinedOutput(); err != nil {
		const longestOutput = 400
		return fmt.Errorf("`%s %s` failed (%w): %s", c.Args[0], shell.Join(c.First...), err, text.OneLine(string(output), longestOutput))
	}
	c.First = nil
	return nil
}
