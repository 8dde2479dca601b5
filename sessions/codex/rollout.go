package codex

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

const packedSuffix = ".zst"

// rollout is one file of a session.
type rollout struct {
	// path is relative to the data dir.
	path  string
	stamp disk.Stamp
	// id is the session's. segment is empty for its first file, and names one that a rewind began.
	id, segment string

	// parent is the session that began this one as a subagent.
	parent string
	base   historyBase
	// damage says why not all of the file can be read.
	damage string
}

// historyBase says that a rollout goes on from a place in another one.
type historyBase struct {
	// thread is the name of that rollout, or empty.
	thread                string
	endOrdinal, endOffset int64
}

// name is what a historyBase calls the rollout.
func (r *rollout) name() string { return cmp.Or(r.segment, r.id) }

func (r *rollout) isPacked() bool { return strings.HasSuffix(r.path, packedSuffix) }

// idsInName reads "rollout-TIME-ID.jsonl" or "rollout-TIME-ID_SEGMENT.jsonl". The id is empty for any other name.
func idsInName(file string) (id, segment string) {
	const idLength = 36
	name, isRollout := strings.CutPrefix(path.Base(file), "rollout-")
	name, isLines := strings.CutSuffix(strings.TrimSuffix(name, packedSuffix), ".jsonl")
	name, segment, _ = strings.Cut(name, "_")
	if !isRollout || !isLines || len(name) < idLength {
		return "", ""
	}
	id = name[len(name)-idLength:]
	if strings.Count(id, "-") != 4 || id[8] != '-' || strings.Trim(id, "0123456789abcdefABCDEF-") != "" {
		return "", ""
	}
	return id, segment
}

// recallHeader fills in what the rollout's first line says about other rollouts.
func (r *rollout) recallHeader(request sessions.ListRequest) {
	const fieldCount = 5
	fields, err := request.Memo.Recall(r.path, r.stamp, func() ([]string, error) { return r.readHeader(request.DataDir) })
	if err != nil || len(fields) != fieldCount {
		r.damage = fmt.Sprintf("%s cannot be read: %v", path.Base(r.path), err)
		return
	}
	r.parent = fields[0]
	r.base = historyBase{thread: fields[1], endOrdinal: rawjson.Value(fields[2]).Count(), endOffset: rawjson.Value(fields[3]).Count()}
	r.damage = fields[4]
}

func (r *rollout) readHeader(dataDir string) ([]string, error) {
	content, err := r.stream(dataDir)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	line, err := bufio.NewReader(io.LimitReader(content, sessions.MaxLine)).ReadString('\n')
	if r.isPacked() && err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	damage := ""
	if err != nil && !errors.Is(err, io.EOF) {
		damage = fmt.Sprintf("%s cannot be read to its end: %v", path.Base(r.path), err)
	}

	var meta record
	var parent, base rawjson.Value
	meta.each(line, func() {
		if meta.line == metaLine {
			parent = cmp.Or(meta.get("source").Get("subagent.thread_spawn.parent_thread_id"), meta.get("parent_thread_id"))
			base = meta.get("history_base")
		}
	})
	number := func(key string) string { return strconv.FormatInt(base.Get(key).Count(), 10) }
	return []string{
		parent.TextCopy(), base.Get("thread_id").TextCopy(), number("end_ordinal_exclusive"), number("end_byte_offset"), damage,
	}, nil
}

// stream reads the rollout's lines from their start.
func (r *rollout) stream(dataDir string) (io.ReadCloser, error) {
	f, err := disk.Open(filepath.Join(dataDir, r.path))
	if err != nil || !r.isPacked() {
		return f, err
	}
	decoder, err := zstd.NewReader(f, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return unpacker{Decoder: decoder, file: f}, nil
}

type unpacker struct {
	*zstd.Decoder
	file io.Closer
}

func (u unpacker) Close() error {
	u.Decoder.Close()
	return u.file.Close()
}

// open unpacks a packed rollout into memory, as far as it is whole.
func (r *rollout) open(dataDir string) (sessions.File, error) {
	const largestUnpacked = 2 << 30
	if !r.isPacked() {
		f, err := disk.Open(filepath.Join(dataDir, r.path))
		if err != nil {
			return nil, err
		}
		return f, nil
	}
	content, err := r.stream(dataDir)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var lines strings.Builder
	size, err := io.Copy(&lines, io.LimitReader(content, largestUnpacked))
	if size == largestUnpacked {
		return nil, fmt.Errorf("%s unpacks to more than 2 GB", r.path)
	}
	if err != nil && r.damage == "" {
		return nil, fmt.Errorf("unpacking %s: %w", r.path, err)
	}
	return sessions.InMemory(lines.String()), nil
}
