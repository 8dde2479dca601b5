package gitlog

import (
	"context"
	"slices"
	"strings"
)

// mostMissingFiles bounds how many deleted files are compared with one that git does not track.
const mostMissingFiles = 50

// committedNames lists the paths that a file of the last commit has had, from its present one backwards.
func (r Repository) committedNames(ctx context.Context, committedName string) ([]string, error) {
	args := []string{
		"log", "--follow", "--format=", "--name-status", "-z", "--diff-filter=R", "--no-color", "--no-ext-diff", "--no-textconv",
	}
	printed, err := r.output(ctx, "", slices.Concat(args, renameOptions(), []string{"HEAD", "--", committedName})...)
	if err != nil {
		return nil, err
	}
	names := []string{committedName}
	for _, renamed := range parseRenames(printed) {
		// Git follows a copy to its source as well, whose renames are not this file's.
		if renamed.to == names[len(names)-1] {
			names = append(names, renamed.from)
		}
	}
	return names, nil
}

// committedFile is a file as the last commit has it.
type committedFile struct {
	name  string
	lines []Line
}

// fileInHead finds a file in the last commit, under whichever path it has there. For a new file the name is empty.
func (r Repository) fileInHead(ctx context.Context, path string, lines []Line) (committedFile, error) {
	// Most files have not moved, and trying that first spares a start of git.
	if file, err := r.readFromHead(ctx, path); err == nil {
		return file, nil
	}
	name, err := r.nameInHead(ctx, path, lines)
	if err != nil || name == "" {
		return committedFile{}, err
	}
	return r.readFromHead(ctx, name)
}

func (r Repository) readFromHead(ctx context.Context, name string) (committedFile, error) {
	content, err := r.output(ctx, "", "cat-file", "blob", "HEAD:"+name)
	return committedFile{name: name, lines: SplitLines(content)}, err
}

// nameInHead returns the path that a file has in the last commit, or "" if the file is new.
func (r Repository) nameInHead(ctx context.Context, path string, lines []Line) (string, error) {
	listed, err := r.output(ctx, "", "ls-tree", "--name-only", "-z", "HEAD", "--", path)
	switch {
	case isRefusal(err, "Not a valid object name"):
		return "", nil // There is no commit yet.
	case err != nil:
		return "", err
	case listed != "":
		return path, nil
	}
	staged, err := r.output(ctx, "", "diff-index", "--cached", "--name-only", "-z", "--no-renames", "--diff-filter=D", "HEAD", "--")
	if err != nil {
		return "", err
	}
	unstaged, err := r.output(ctx, "", "ls-files", "--deleted", "-z")
	if err != nil {
		return "", err
	}
	missing := strings.FieldsFunc(staged+unstaged, func(character rune) bool { return character == 0 })
	return r.mostAlike(ctx, missing, path, lines), ctx.Err()
}

// mostAlike picks the committed file that shares the most lines with a new one, if that is over half of the longer one's.
// Git would do this only for a file that is staged.
func (r Repository) mostAlike(ctx context.Context, candidates []string, path string, lines []Line) string {
	// When a whole folder was moved, the file most likely kept its own name.
	baseName := path[strings.LastIndex(path, "/")+1:]
	var namesakes, others []string
	for _, candidate := range candidates {
		if strings.HasSuffix("/"+candidate, "/"+baseName) {
			namesakes = append(namesakes, candidate)
		} else {
			others = append(others, candidate)
		}
	}
	candidates = slices.Concat(namesakes, others)
	best, bestShare := "", 0.5
	for _, candidate := range candidates[:min(len(candidates), mostMissingFiles)] {
		file, err := r.readFromHead(ctx, candidate)
		if err != nil {
			continue // It was staged, but never committed.
		}
		if share := sharedPart(file.lines, lines); share > bestShare {
			best, bestShare = candidate, share
		}
	}
	return best
}

// sharedPart is the fraction of the longer file that the other has too, by the length of its lines.
func sharedPart(older, newer []Line) float64 {
	unused := map[string]int{}
	var olderSize, newerSize, shared int
	for _, line := range older {
		unused[line.Text]++
		olderSize += len(line.Text)
	}
	for _, line := range newer {
		newerSize += len(line.Text)
		if unused[line.Text] > 0 {
			unused[line.Text]--
			shared += len(line.Text)
		}
	}
	return float64(shared) / float64(max(olderSize, newerSize, 1))
}

// SplitLines numbers the lines of a file as git does.
func SplitLines(content string) (lines []Line) {
	for stored := range strings.Lines(content) {
		lines = append(lines, NewLine(len(lines)+1, stored))
	}
	return lines
}

type rename struct{ from, to string }

// parseRenames reads records of a status and two names.
func parseRenames(printed string) (renames []rename) {
	const fieldsPerRecord = 3
	for record := range slices.Chunk(strings.Split(printed, "\x00"), fieldsPerRecord) {
		if len(record) == fieldsPerRecord {
			renames = append(renames, rename{from: record[1], to: record[2]})
		}
	}
	return renames
}
