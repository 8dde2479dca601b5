package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ccs/internal/carry"
	"ccs/internal/disk"
	"ccs/internal/launch"
	"ccs/internal/notes"
	"ccs/internal/secrets"
	"ccs/sessions"
	"ccs/sessions/agents"
)

// Clients lists the agents in which a conversation can go on, whether or not the settings show their sessions.
func Clients() (clients []sessions.Client) {
	for _, format := range agents.All() {
		clients = append(clients, format.(sessions.Client))
	}
	return clients
}

// ClientNames lists the names of Clients.
func ClientNames() (names []string) {
	for _, client := range Clients() {
		names = append(names, client.Name())
	}
	return names
}

func clientNamed(typed string) (sessions.Client, error) {
	for _, client := range Clients() {
		if strings.EqualFold(client.Name(), strings.TrimSpace(typed)) {
			return client, nil
		}
	}
	return nil, badRequest("there is no agent %q to continue in; there are %s", typed, strings.Join(ClientNames(), ", "))
}

// NeedsCopy reports whether it takes a new session to go on in an agent, and in a directory if one is given.
// In its own agent, a session needs one only if the client cannot resume it there.
func NeedsCopy(s *sessions.Session, agent, dir string) bool {
	if client, _ := clientNamed(agent); client != s.Client() {
		return true
	}
	_, err := s.Client().Resume(s, cmp.Or(dir, s.Dir))
	return err != nil && s.IsReadOnly()
}

// Carried is a conversation that goes on in a new session, or would.
type Carried struct {
	carry.Text
	// Client is the new session's, and ID is empty after a dry run.
	Client sessions.Client
	ID     string
	// Command starts the client on the new session. After a dry run it runs ccs, which writes that session first.
	Command launch.Command
}

// Carry writes the conversation of a session as a new session of an agent, and notes in each which the other is.
// It writes nothing unless the client can start. A dry run returns what would stand in the way as a note of the command.
func (a *App) Carry(ctx context.Context, s *sessions.Session, agent string, resume ResumeOptions, options ChangeOptions) (Carried, error) {
	client, err := clientNamed(agent)
	if err != nil {
		return Carried{}, err
	}
	if _, err := a.Settings(); err != nil {
		return Carried{}, err
	}
	dir := cmp.Or(resume.To, s.Dir)
	if err := launch.CheckDir(dir); err != nil {
		return Carried{}, fmt.Errorf("%w; say where to go on with --to DIR", err)
	}
	carried := Carried{Client: client}
	carried.Text, err = a.textToCarry(ctx, s)
	if err != nil {
		return Carried{}, err
	}
	// A client looks for a session under the directory as the system reports it, without symbolic links.
	dir = disk.Resolve(dir)
	copied := &sessions.Session{ID: client.NewID(), Format: client, Facts: new(sessions.Facts), Title: carried.Title, Dir: dir}
	command := a.ResumeCommand(copied, resume.Extra...)
	a.placeCommand(&command, resume)
	_, cannotStart := command.Program()
	if options.DryRun {
		carried.Command = a.printableCarryCommand(s, client, resume)
		if cannotStart != nil {
			carried.Command.Notes = []string{cannotStart.Error()}
		}
		return carried, nil
	}
	if cannotStart != nil {
		return Carried{}, cannotStart
	}
	carried.ID = copied.ID
	carried.Command = command
	engine := a.engine(options)
	err = engine.Locked(ctx, func() error {
		if err := a.writeCopy(engine.FS, copied, carried.Exchanges); err != nil {
			return fmt.Errorf("writing the new session of %s: %w", client.Label(), err)
		}
		if err := a.linkCopy(engine.FS, s, copied); err != nil {
			carried.Command.Notes = append(carried.Command.Notes, "The two sessions could not be linked: "+err.Error())
		}
		return nil
	})
	return carried, err
}

func (a *App) textToCarry(ctx context.Context, s *sessions.Session) (carry.Text, error) {
	if !s.HasTranscript() {
		return carry.Text{}, a.CanResume(s)
	}
	about, err := a.Summary(s)
	if err != nil {
		return carry.Text{}, err
	}
	masker, err := secrets.MaskerFor(ctx, s)
	if err != nil {
		return carry.Text{}, err
	}
	return carry.Read(ctx, s, about, masker, carry.Budget)
}

func (a *App) printableCarryCommand(s *sessions.Session, client sessions.Client, resume ResumeOptions) launch.Command {
	flags := []string{"--in", client.Name()}
	if resume.To != "" {
		flags = append(flags, "--to", resume.To)
	}
	command := a.ccsResumeCommand(s, resume.Extra, flags...)
	command.Args[0] = ownProgram()
	return command
}

func (a *App) writeCopy(fsys disk.FS, copied *sessions.Session, exchanges []sessions.CarriedExchange) (err error) {
	dataDir := a.Home.Dir
	if agent, isOther := copied.Format.(sessions.Agent); isOther {
		dataDir, err = agent.DataDir()
		if err != nil {
			return err
		}
	}
	files, err := copied.Client().Compose(dataDir, sessions.Carried{ID: copied.ID, Dir: copied.Dir, Time: time.Now(), Exchanges: exchanges})
	if err != nil {
		return err
	}
	return carry.Write(fsys, dataDir, files)
}

// linkCopy makes the notes of each of two sessions name the other. Call it under the lock.
func (a *App) linkCopy(fsys disk.FS, original, copied *sessions.Session) error {
	return errors.Join(
		notes.Update(fsys, a.Home, original.ID, func(n *notes.Notes) {
			n.CarriedTo = append(n.CarriedTo, sessions.Link{Agent: copied.Format.Name(), ID: copied.ID})
		}),
		notes.Update(fsys, a.Home, copied.ID, func(n *notes.Notes) {
			n.CarriedFrom = sessions.Link{Agent: original.Format.Name(), ID: original.ID}
		}),
	)
}
