package app

import (
	"ccs/internal/launch"
	"ccs/sessions"
)

// ResumeOffer is a command that continues a session, for a person to copy and run later.
type ResumeOffer struct {
	Command string
	// DirGone says that the session's directory no longer exists.
	DirGone bool
	// AsksForDir says that the command will ask where the session is to go on.
	AsksForDir bool
}

// PrintableResumeCommand is ResumeCommand, unless that would change to a directory that is gone. Then it runs ccs, which asks for another.
func (a *App) PrintableResumeCommand(s *sessions.Session, extra ...string) launch.Command {
	command := a.ResumeCommand(s, extra...)
	if !command.Attaches && launch.CheckDir(s.Dir) != nil {
		return a.resumeThroughCcs(s, extra)
	}
	return command
}

// OfferResume is PrintableResumeCommand, except that it never opens a second client on a running session. For that too it runs ccs.
func (a *App) OfferResume(s *sessions.Session, extra ...string) ResumeOffer {
	command := a.PrintableResumeCommand(s, extra...)
	dirGone := launch.CheckDir(s.Dir) != nil
	isOpenElsewhere := s.Running != nil && !asksForFork(extra)
	if !command.Attaches && isOpenElsewhere {
		command = a.resumeThroughCcs(s, extra)
	}
	return ResumeOffer{
		Command:    command.String(),
		DirGone:    dirGone,
		AsksForDir: dirGone && CanGoOnElsewhere(s) && s.HasTranscript() && s.Running == nil && s.ContinuedIn == "",
	}
}

// resumeThroughCcs is the command that leaves it to ccs to find out how a session can go on.
func (a *App) resumeThroughCcs(s *sessions.Session, extra []string) launch.Command {
	if !s.HasTranscript() {
		return a.ccsResumeCommand(s, extra, "--context")
	}
	return a.ccsResumeCommand(s, extra)
}

// ccsResumeCommand is `ccs resume` with some flags. It finds the session whichever agents the settings show.
func (a *App) ccsResumeCommand(s *sessions.Session, extra []string, flags ...string) launch.Command {
	command := launch.Command{Home: a.Home}
	args := []string{"ccs", "resume", s.ID}
	if s.IsReadOnly() {
		args = append(args, "--agent", s.Format.Name())
		command.Other = launch.Other(s.Client())
	}
	command.Args = withClientArgs(append(args, flags...), extra)
	return command
}
