package codex

import (
	"errors"
	"io"
	"io/fs"

	"ccs/sessions"
)

// part is a rollout's share in a transcript.
type part struct {
	*rollout
	// upTo is set for a rollout of another session, from which this one was forked. The session's own are taken whole,
	// so that turns which were taken back can still be found and are still counted.
	upTo *historyBase
}

// source opens a session's transcript and those of its subagents. Each is the last of its parts by name.
type source struct {
	dataDir     string
	transcripts [][]part
}

func (s *source) Open(name string) (sessions.File, error) {
	for _, parts := range s.transcripts {
		if parts[len(parts)-1].path != name {
			continue
		}
		if len(parts) == 1 {
			return parts[0].open(s.dataDir)
		}
		return join(s.dataDir, parts)
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// joined is several rollouts, one after the other.
type joined struct {
	pieces []piece
	size   int64
	// inherited is how many bytes at the start are another session's.
	inherited int64
}

type piece struct {
	sessions.File
	start, length int64
}

func join(dataDir string, parts []part) (sessions.File, error) {
	j := new(joined)
	for i, p := range parts {
		if err := j.addPart(dataDir, p, i == len(parts)-1); err != nil {
			return nil, errors.Join(err, j.Close())
		}
	}
	return j, nil
}

func (j *joined) addPart(dataDir string, p part, isLast bool) error {
	f, err := p.open(dataDir)
	if err != nil && !isLast && p.damage != "" {
		return nil // The listing has said so, and the rest is still worth reading.
	} else if err != nil {
		return err
	}
	length := f.Size()
	if p.upTo != nil {
		length = p.upTo.endIn(f)
	}
	j.add(f, length)
	if endsLine, err := sessions.EndsLine(f, length); err != nil {
		return err
	} else if !endsLine && !isLast {
		j.add(sessions.InMemory("\n"), 1)
	}
	if p.upTo != nil {
		j.inherited = j.size
	}
	return nil
}

// endIn finds the place in a rollout. It goes by the lines' numbers if their lengths have changed, as when they got CRLFs.
func (b *historyBase) endIn(f sessions.File) int64 {
	if b.endOffset <= f.Size() {
		if endsLine, _ := sessions.EndsLine(f, b.endOffset); endsLine {
			return b.endOffset
		}
	}
	end := f.Size()
	var r record
	_ = sessions.Lines(f, 0, f.Size(), func(line sessions.Line) error {
		r.each(line.Text, func() {})
		if r.ordinal.Count() < b.endOrdinal {
			return nil
		}
		end = line.Offset
		return sessions.ErrStop
	})
	return end
}

func (j *joined) add(f sessions.File, length int64) {
	j.pieces = append(j.pieces, piece{File: f, start: j.size, length: length})
	j.size += length
}

func (j *joined) Size() int64 { return j.size }

func (j *joined) ReadAt(buffer []byte, offset int64) (read int, err error) {
	for _, p := range j.pieces {
		from := offset + int64(read) - p.start
		count := min(p.length-from, int64(len(buffer)-read))
		if count <= 0 {
			continue
		}
		n, err := p.ReadAt(buffer[read:read+int(count)], from)
		read += n
		if int64(n) < count {
			return read, err
		}
	}
	if read < len(buffer) {
		return read, io.EOF
	}
	return read, nil
}

func (j *joined) Close() (err error) {
	for _, p := range j.pieces {
		err = errors.Join(err, p.Close())
	}
	return err
}
