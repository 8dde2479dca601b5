package claude

import (
	"cmp"
	"strings"
	"time"

	"ccs/internal/anypath"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

// fileRecord reads what the structured copy of a tool result says of a file. Newer clients leave out the content of a large one.
func (r *Record) fileRecord() *sessions.FileRecord {
	record := new(sessions.FileRecord)
	var edit sessions.Edit
	r.toolResult.Members(func(key string, v rawjson.Value) {
		switch key {
		case "originalFile", "originalFileContents", "original_file":
			record.Before = optionalText(v)
		case "content", "updated_file":
			record.After = optionalText(v)
		case "file":
			isWhole := v.Get("startLine").Count() == 1 && v.Get("numLines") == v.Get("totalLines")
			if isWhole {
				record.Before = optionalText(v.Get("content"))
			}
		case "oldString":
			edit.Old = v.TextCopy()
		case "newString":
			edit.New = v.TextCopy()
		case "replaceAll":
			edit.All = v == "true"
		case "structuredPatch":
			v.Items(func(hunk rawjson.Value) { record.Hunks = append(record.Hunks, hunkIn(hunk)) })
		}
	})
	if edit.Old != "" || edit.New != "" {
		record.Edits = []sessions.Edit{edit}
	}
	return record
}

func optionalText(v rawjson.Value) *string {
	if !v.IsString() {
		return nil
	}
	return new(v.TextCopy())
}

func hunkIn(v rawjson.Value) sessions.Hunk {
	hunk := sessions.Hunk{OldStart: int(v.Get("oldStart").Count()), NewStart: int(v.Get("newStart").Count())}
	v.Get("lines").Items(func(line rawjson.Value) { hunk.Lines = append(hunk.Lines, cmp.Or(line.TextCopy(), " ")) })
	return hunk
}

func (format) Checkpoints(s *sessions.Session, f sessions.File, visit func(sessions.Checkpoint)) error {
	var record Record
	return sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		if !strings.Contains(line.Text, `FileName"`) {
			return nil
		}
		record.Each(line.Text, func(r *Record) {
			switch r.kind {
			case "file-history-delta":
				visit(checkpointIn(s, r.raw.Get("trackingPath").TextCopy(), r.raw.Get("backup"), time.Time{}))
			case "file-history-snapshot":
				snapshot := r.raw.Get("snapshot")
				taken, _ := time.Parse(time.RFC3339, snapshot.Get("timestamp").Text())
				snapshot.Get("trackedFileBackups").Members(func(path string, backup rawjson.Value) {
					visit(checkpointIn(s, rawjson.Value(`"`+path+`"`).TextCopy(), backup, taken))
				})
			}
		})
		return nil
	})
}

// checkpointIn reads one file's entry. A snapshot is taken at each prompt, and names an older copy again if the file still matches it.
func checkpointIn(s *sessions.Session, path string, backup rawjson.Value, snapshotTaken time.Time) sessions.Checkpoint {
	checkpoint := sessions.Checkpoint{Path: path}
	if parent := backup.Get("realParentDir").TextCopy(); parent != "" {
		checkpoint.RealPath = anypath.Join(parent, anypath.Base(slashedFor(parent, path)))
	}
	if name := backup.Get("backupFileName").Text(); name != "" {
		// The name comes from the transcript, and must not lead out of the folder.
		checkpoint.Copy = CheckpointsDir + "/" + s.ID + "/" + strings.NewReplacer("/", "_", `\`, "_").Replace(name)
	}
	copied, _ := time.Parse(time.RFC3339, backup.Get("backupTime").Text())
	switch {
	case snapshotTaken.After(copied):
		checkpoint.Time = snapshotTaken
	case backup.Get("version").Count() > 1:
		checkpoint.Time = copied
	}
	return checkpoint
}
