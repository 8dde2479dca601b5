package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/export"
	"ccs/internal/redact"
	"ccs/mover"
	"ccs/sessions"
)

// ExportRequest says what to export, and where to.
type ExportRequest struct {
	// Format can be left to the output's extension.
	export.Options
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

// Check refuses options that contradict each other, however the format was chosen.
func (r ExportRequest) Check() error {
	switch {
	case r.OnlySummary && r.Full:
		return errors.New("--summary and --full do not go together")
	case r.OnlySummary && r.ChosenFormat() == export.Bundle:
		return errors.New("a bundle is always whole, so --summary does not apply")
	}
	return nil
}

// ExportResult says what an export wrote, or would write.
type ExportResult struct {
	Sessions []*sessions.Session
	Paths    []string
	Masked   int
	Format   export.Format
	// Losses says what a bundle lacks because the archive is damaged.
	Losses []string
}

// Export renders sessions, each to a file of its own, or packs them all in one bundle.
func (a *App) Export(ctx context.Context, caller Caller, refs []string, r ExportRequest, options ChangeOptions) (result ExportResult, err error) {
	if err := r.Check(); err != nil {
		return result, err
	}
	if len(refs) > 0 {
		result.Sessions, _, err = a.resolve(ctx, caller, refs)
	} else {
		var snapshot catalog.Snapshot
		snapshot, err = a.Sessions(ctx, nil)
		if result.Sessions = r.Filter.Apply(WithAtLeast(sessions.Archived, snapshot.Sessions)); err == nil && len(result.Sessions) == 0 {
			err = errors.New("no session passes the filters")
		}
	}
	if err != nil {
		return result, err
	}
	r.Format = r.ChosenFormat()
	documents := result.Sessions
	if result.Format = r.Format; r.Format == export.Bundle {
		documents = documents[:1]
	}
	write := func(w io.Writer, s *sessions.Session) error {
		if r.Format == export.Bundle {
			return a.writeBundle(ctx, w, result.Sessions, len(refs) == 0, func(loss string) { result.Losses = append(result.Losses, loss) })
		}
		if !r.KeepSecrets {
			r.Masker = &redact.Masker{}
			defer func() { result.Masked += r.Masker.Count }()
		}
		summary, err := a.Summary(s)
		if err != nil {
			return err
		}
		return export.Write(ctx, w, a.Home, s, summary, r.Options)
	}
	if r.Output == "" {
		if len(documents) > 1 {
			return result, fmt.Errorf("%d sessions need a directory to go to; name one with --output", len(result.Sessions))
		}
		if !options.DryRun {
			err = write(r.Stream, result.Sessions[0])
		}
		return result, err
	}
	if result.Paths, err = exportPaths(caller, documents, r); err != nil {
		return result, err
	}
	outputs := make([]mover.Output, len(result.Paths))
	for i, path := range result.Paths {
		outputs[i] = mover.Output{Path: path, Write: func(w io.Writer) error { return write(w, result.Sessions[i]) }}
	}
	if options.DryRun {
		return result, mover.CheckOutputs(outputs, r.Overwrite)
	}
	err = a.engine(options).Publish(ctx, outputs, r.Overwrite)
	return result, err
}

func exportPaths(caller Caller, list []*sessions.Session, r ExportRequest) (paths []string, err error) {
	output, err := caller.absolute(r.Output)
	if err != nil {
		return nil, err
	}
	if len(list) == 1 && !disk.IsDir(output) && !os.IsPathSeparator(r.Output[len(r.Output)-1]) {
		return []string{output}, nil
	}
	taken := map[string]bool{}
	for _, s := range list {
		name := export.FileName(s, r.Format)
		for n := 2; taken[name]; n++ {
			name = fmt.Sprint(n, "-", export.FileName(s, r.Format))
		}
		taken[name], paths = true, append(paths, filepath.Join(output, name))
	}
	return paths, nil
}
