package claude

import (
	"path"
	"strings"
	"sync"

	"ccs/sessions"
)

// Format turns Claude Code's files into the model of the package sessions.
var Format sessions.Format = format{}

type format struct{}

// PlaceOf says where a session's files are.
func PlaceOf(s *sessions.Session) Place { return Place{Folder: s.Folder, ID: s.ID} }

// SessionAt is a session of which only the place is known.
func SessionAt(place Place) *sessions.Session {
	return &sessions.Session{ID: place.ID, Folder: place.Folder, Format: Format, Facts: new(sessions.Facts)}
}

func (format) Name() string  { return "claude" }
func (format) Label() string { return "Claude Code" }

func (format) Path(s *sessions.Session, name string) string {
	if name == "" {
		return PlaceOf(s).Transcript()
	}
	return PlaceOf(s).InFolder(name)
}

func (format) Role(name string) sessions.FileRole {
	isText := strings.HasSuffix(name, ".txt") || strings.HasSuffix(name, ".json")
	switch {
	case IsAgentFile(path.Base(name)):
		return sessions.SubagentTranscript
	case strings.HasSuffix(name, TranscriptExt) && HoldsRecords(name):
		return sessions.SideTranscript
	case strings.HasSuffix(name, callLogSuffix):
		return sessions.CallLog
	case isText && strings.Contains(name, "/"+ToolResultsDir+"/"):
		return sessions.SavedOutput
	}
	return sessions.OtherFile
}

func (format) SubagentID(name string) string {
	return strings.TrimSuffix(strings.TrimPrefix(path.Base(name), agentPrefix), TranscriptExt)
}

func (format) SavedOutput(s *sessions.Session, savedFile string) string {
	return s.ID + "/" + ToolResultsDir + "/" + savedFile
}

// scratchBuffers hold the memory into which long texts are decoded. Each record overwrites the one before.
var scratchBuffers = sync.Pool{New: func() any { return new(scratchBuffer) }}

type scratchBuffer [256 << 10]byte

func (format) Messages(f sessions.File, from, to int64, options sessions.ReadOptions, visit func(sessions.Message) error) error {
	var record Record
	buffer := scratchBuffers.Get().(*scratchBuffer)
	defer scratchBuffers.Put(buffer)
	// A queued prompt is shown at a line that does not have its text, so the queue's lines get past the filter.
	// That is slow, and needless as long as all that was queued is known to be unwanted.
	mayWantQueued := !options.LinesByText || from > 0
	return sessions.Lines(f, from, to, func(line sessions.Line) (err error) {
		isWanted := options.Lines == nil || options.Lines(line.Text)
		if isQueueOperation(line.Text) {
			mayWantQueued = mayWantQueued || isWanted
			isWanted = mayWantQueued
		}
		if !isWanted || options.OnlyEdits && !mattersToEdits(line.Text, options.AwaitsResult) {
			return nil
		}
		record.Each(line.Text, func(r *Record) {
			r.options = options
			r.file = f
			r.scratch = buffer[:0]
			r.messages(line, func(m sessions.Message) {
				if err == nil {
					err = visit(m)
				}
			})
		})
		return err
	})
}
