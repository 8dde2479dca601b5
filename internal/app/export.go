package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/export"
	"ccs/internal/gitdir"
	"ccs/internal/redact"
	"ccs/internal/secrets"
	"ccs/mover"
	"ccs/sessions"
)

// ExportRequest says how to export, and where to.
type ExportRequest struct {
	// Format can be left empty, for the output's extension to decide.
	export.Options
	// KeepSecrets keeps the home directory too.
	KeepSecrets bool
	// Output is a file or a directory, as typed. Without one, the export goes to Stream.
	Output    string
	Stream    io.Writer
	Overwrite bool
	// Filter picks the sessions if no REF does. A bundle then has their projects' memory too.
	Filter catalog.Filter
}

// ChosenFormat is the format that was asked for, else the one that the output's extension names, else Markdown.
func (r ExportRequest) ChosenFormat() export.Format {
	byExtension, _ := export.ParseFormat(filepath.Ext(r.Output))
	return cmp.Or(r.Format, byExtension, export.Markdown)
}

// check refuses options that contradict each other, however the format was chosen.
func (r ExportRequest) check(refs []string) error {
	isPartial := r.NoTools || r.Turns != sessions.TurnRange{}
	switch {
	case isPartial && r.ChosenFormat() == export.Bundle:
		return badRequest("a bundle is always whole, so --turns and --no-tools do not apply")
	case isPartial && r.OnlySummary:
		return badRequest("--summary has no conversation, so --turns and --no-tools do not apply")
	case r.OnlySummary && r.Full:
		return badRequest("--summary and --full do not go together")
	case r.OnlySummary && r.ChosenFormat() == export.Bundle:
		return badRequest("a bundle is always whole, so --summary does not apply")
	case len(refs) > 0 && r.Filter != catalog.Filter{}:
		return badRequest("give either REFs, or --all or filters")
	case r.Output == "" && r.Stream == nil:
		return badRequest("name a file or a directory to write to")
	}
	return nil
}

// ExportDir is where an export goes if the user names no place: the caller's directory, or else the home directory.
// It is never in a git tree, where a conversation could be committed by mistake, and is empty if both are.
func ExportDir(caller Caller) string {
	userHome, _ := os.UserHomeDir()
	for _, dir := range []string{caller.Dir, userHome} {
		if disk.IsDir(dir) && gitdir.Describe(disk.Resolve(dir)).Root == "" {
			return dir
		}
	}
	return ""
}

// ExportResult says what an export wrote, or would write.
type ExportResult struct {
	Sessions []*sessions.Session
	Paths    []string
	// Masked counts the secrets that were masked.
	Masked int
	// Unmasked counts the distinct secrets in a bundle's sessions, without the dismissed ones.
	Unmasked int
	Format   export.Format
	// Losses says what a bundle lacks because the archive is damaged.
	Losses []string
	// LeftOut says which sessions a bundle lacks because they are read-only.
	LeftOut string
}

// Export renders sessions, each to a file of its own, or packs them all in one bundle.
func (a *App) Export(
	ctx context.Context, caller Caller, refs []string, request ExportRequest, options ChangeOptions,
) (ExportResult, error) {
	if err := request.check(refs); err != nil {
		return ExportResult{}, err
	}
	list, err := a.sessionsToExport(ctx, caller, refs, request.Filter)
	if err != nil {
		return ExportResult{}, err
	}
	if err := a.checkTurns(ctx, list, request.Turns); err != nil {
		return ExportResult{}, err
	}
	request.Format = request.ChosenFormat()
	result := ExportResult{Sessions: list, Format: request.Format}

	// Each output is named after one session. A bundle is a single output, named after the first.
	namesakes := list
	withMemory := len(refs) == 0
	if request.Format == export.Bundle {
		result.LeftOut = sessions.LeftOut(list)
		list, err = sessions.AllowSome(list, sessions.Bundling)
		if err != nil {
			return ExportResult{}, err
		}
		result.Sessions = list
		namesakes = list[:1]
		result.Unmasked, err = a.secretsInBundle(ctx, list, withMemory)
		if err != nil {
			return result, err
		}
	}
	maskers := newMaskerQueue(ctx, list, request.KeepSecrets)
	write := func(w io.Writer, i int) (err error) {
		if request.Format == export.Bundle {
			result.Losses, err = a.writeBundle(ctx, w, list, withMemory)
			return err
		}
		masker, err := maskers.take(i)
		if err != nil {
			return err
		}
		err = a.writeDocument(ctx, w, list[i], request, masker)
		result.Masked += masker.Count
		return err
	}
	if request.Output == "" {
		if len(namesakes) > 1 {
			return result, fmt.Errorf("%d sessions need a directory to go to; name one with --output", len(list))
		}
		if !options.DryRun {
			err = write(request.Stream, 0)
		}
		return result, err
	}
	result.Paths, err = exportPaths(ctx, caller, namesakes, request)
	if err != nil {
		return result, err
	}
	outputs := make([]mover.Output, len(result.Paths))
	for i, path := range result.Paths {
		outputs[i] = mover.Output{Path: path, Write: func(w io.Writer) error { return write(w, i) }}
	}
	if options.DryRun {
		return result, a.engine(options).CheckOutputs(outputs, request.Overwrite)
	}
	err = a.engine(options).WriteOutputs(ctx, outputs, request.Overwrite)
	return result, err
}

func (a *App) sessionsToExport(ctx context.Context, caller Caller, refs []string, filter catalog.Filter) ([]*sessions.Session, error) {
	if len(refs) > 0 {
		found, _, err := a.resolve(ctx, caller, refs)
		return found, err
	}
	snapshot, err := a.ShownSessions(ctx, nil)
	if err != nil {
		return nil, err
	}
	list := filter.Apply(WithAtLeast(sessions.Archived, snapshot.Sessions))
	if len(list) == 0 {
		return nil, errors.New("no session passes the filters")
	}
	return list, nil
}

// checkTurns fails if a session ends before a range of turns starts.
func (a *App) checkTurns(ctx context.Context, list []*sessions.Session, turns sessions.TurnRange) error {
	if turns.First == 0 {
		return nil
	}
	for _, s := range list {
		outline, err := a.Outline(ctx, Conversation{Session: s}, WholeOutline)
		if err == nil {
			err = turns.Check(len(outline.Turns))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.ShortID(), err)
		}
	}
	return nil
}

// maskerQueue finds the secrets of the next session while one is being written.
type maskerQueue []func() (*redact.Masker, error)

func newMaskerQueue(ctx context.Context, list []*sessions.Session, keepSecrets bool) (queue maskerQueue) {
	for _, s := range list {
		queue = append(queue, sync.OnceValues(func() (*redact.Masker, error) {
			if keepSecrets {
				return &redact.Masker{}, nil
			}
			return secrets.MaskerFor(ctx, s)
		}))
	}
	return queue
}

// take returns a session's masker. It can be called once for each.
func (queue maskerQueue) take(i int) (*redact.Masker, error) {
	if i+1 < len(queue) {
		next := queue[i+1]
		go func() { _, _ = next() }() // The next take gets the result.
	}
	own := queue[i]
	queue[i] = nil
	return own()
}

// writeDocument renders one session.
func (a *App) writeDocument(ctx context.Context, w io.Writer, s *sessions.Session, request ExportRequest, masker *redact.Masker) error {
	about, err := a.Summary(s)
	if err != nil {
		return err
	}
	if !request.KeepSecrets {
		request.Masker = masker
		userHome, _ := os.UserHomeDir() // Without one, the session's directory may still show it.
		request.Homes = export.HomesOf(userHome, s.Dir)
	}
	request.Cost, _ = a.Cost(s) // Settings that cannot be read must not keep anyone from an export.
	return export.Write(ctx, w, a.Home, s, about, request.Options)
}

// looksLikeFile reports whether a name has an extension that nobody would give a directory.
func looksLikeFile(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return slices.Contains(strings.Fields(".md .markdown .json .html .txt .pdf .zip .tar .tgz .gz .zst"), extension)
}

// exportPaths gives each session its output file. A single session goes to the typed path itself, unless that is a directory.
func exportPaths(ctx context.Context, caller Caller, list []*sessions.Session, request ExportRequest) ([]string, error) {
	output, err := caller.absolute(request.Output)
	if err != nil {
		return nil, err
	}
	isDir := disk.IsDir(output) || os.IsPathSeparator(request.Output[len(request.Output)-1])
	if len(list) == 1 && !isDir {
		return []string{output}, nil
	}
	if !isDir && looksLikeFile(output) {
		const advice = "%s looks like one file, but %d sessions get one each: end it with / for a directory, or use --format bundle"
		return nil, badRequest(advice, request.Output, len(list))
	}
	var paths []string
	taken := map[string]bool{}
	for _, s := range list {
		plainName := ExportFileName(ctx, s, request.Format)
		name := plainName
		for n := 2; taken[name]; n++ {
			name = fmt.Sprint(n, "-", plainName)
		}
		taken[name] = true
		paths = append(paths, filepath.Join(output, name))
	}
	return paths, nil
}

// ExportFileName names a session's export after its title. If a word of that could be a secret, it reads the session to find out.
func ExportFileName(ctx context.Context, s *sessions.Session, format export.Format) string {
	var toRead []*sessions.Session
	if redact.MayHoldSecret(s.Title) {
		toRead = append(toRead, s)
	}
	masker, _ := secrets.MaskerFor(ctx, toRead...) // Once it is cancelled, no file is written.
	return export.FileName(s, format, masker)
}
