package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"

	"ccs/internal/disk"
	"ccs/internal/heap"
)

// The manifest of a change to thousands of sessions has tens of megabytes, so its long lists are written and read
// one item at a time. Each item has a line of its own.
const (
	sessionsMember = "sessions"
	filesMember    = "files"
	treesMember    = "trees"
	// The steps by hand are for someone without ccs, which never reads them.
	byHandMember = "restoreByHand"
)

const manifestBufferSize = 64 << 10

// Save writes a manifest durably. After a failure the backup has the old manifest or the new.
func (s Store) Save(m *Manifest) error {
	return s.replace(m.ID, manifestName, func(staged string) error {
		w, err := s.FS.Create(staged, disk.FileMode)
		if err != nil {
			return err
		}
		return disk.Finish(w, s.writeManifest(w, m))
	})
}

// Encode gives the content of a manifest's file.
func (s Store) Encode(m *Manifest) ([]byte, error) {
	var content bytes.Buffer
	err := s.writeManifest(&content, m)
	return content.Bytes(), err
}

func (s Store) writeManifest(w io.Writer, m *Manifest) error {
	if m.Action != Scrub {
		m.Restore = UndoCommand(s.Home, m.ID)
	}
	withoutLists := *m
	withoutLists.Sessions = nil
	withoutLists.Files = nil
	withoutLists.Trees = nil
	start, err := disk.EncodeJSON(&withoutLists)
	if err != nil {
		return err
	}
	// The buffer keeps its first failure to write, and Flush returns it.
	out := bufio.NewWriterSize(w, manifestBufferSize)
	_, _ = out.Write(bytes.TrimSuffix(start, []byte("\n}\n")))
	err = errors.Join(
		writeList(out, sessionsMember, slices.Values(m.Sessions)),
		writeList(out, filesMember, slices.Values(m.Files)),
		writeList(out, treesMember, slices.Values(m.Trees)),
		writeList(out, byHandMember, m.StepsByHand),
	)
	if err != nil {
		return err
	}
	_, _ = out.WriteString("\n}\n")
	return out.Flush()
}

// writeList adds a member to an object that has some already.
func writeList[Item any](out *bufio.Writer, name string, items iter.Seq[Item]) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_, _ = fmt.Fprintf(out, ",\n %q: [", name)
	separator := "\n  "
	for item := range items {
		line.Reset()
		if err := encoder.Encode(item); err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		_, _ = out.Write(bytes.TrimSuffix(line.Bytes(), []byte("\n")))
		separator = ",\n  "
	}
	_, _ = out.WriteString("\n ]")
	return nil
}

// Load reads a manifest, and refuses one that is incomplete or names a path outside the data dir.
func (s Store) Load(id string) (*Manifest, error) {
	f, err := disk.Open(s.Home.Path(ManifestName(id)))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m, err := readManifest(f)
	if err != nil {
		return nil, err
	}
	m.ID = id
	if err := m.validate(); err != nil {
		return nil, err
	}
	return m, nil
}

func readManifest(f *disk.Reader) (*Manifest, error) {
	m := new(Manifest)
	others, readErr := m.readLists(f)
	if errors.As(readErr, new(*fs.PathError)) {
		return nil, readErr
	}
	// The version comes first, since a later format explains why the lists cannot be read.
	data, _ := json.Marshal(others) // They were JSON a moment ago.
	err := disk.DecodeJSON(data, Version, m)
	if readErr != nil && (err == nil || errors.Is(err, disk.ErrDamaged)) {
		err = fmt.Errorf("%w: %w", disk.ErrDamaged, readErr)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", f.Name(), err)
	}
	return m, nil
}

// readLists fills in the long lists, and returns the file's other members.
func (m *Manifest) readLists(f *disk.Reader) (others map[string]json.RawMessage, err error) {
	others = map[string]json.RawMessage{}
	in := bufio.NewReaderSize(f, int(min(f.Size(), manifestBufferSize)))
	if first, _, err := in.ReadRune(); err == nil && first != '\ufeff' {
		_ = in.UnreadRune() // It cannot fail after a read.
	}
	decoder := json.NewDecoder(in)
	if err := expectToken(decoder, json.Delim('{')); err != nil {
		return others, err
	}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return others, err
		}
		name, _ := token.(string)
		switch name {
		case sessionsMember:
			err = readList(decoder, func(s Session) { m.Sessions = append(m.Sessions, s) })
			heap.MakeRoomFor(len(m.Sessions))
		case filesMember:
			err = readList(decoder, func(file *File) { m.Files = append(m.Files, file) })
		case treesMember:
			err = readList(decoder, func(tree Tree) { m.Trees = append(m.Trees, tree) })
		case byHandMember:
			err = readList(decoder, func(skipped) {})
		default:
			var value json.RawMessage
			err = decoder.Decode(&value)
			others[name] = value
		}
		if err != nil {
			return others, err
		}
	}
	return others, expectEnd(decoder)
}

// expectEnd reads the end of the manifest's object, which must be that of the file too.
func expectEnd(decoder *json.Decoder) error {
	if err := expectToken(decoder, json.Delim('}')); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errors.New("it goes on past its end"))
	}
	return nil
}

// skipped stands for a JSON value that is not wanted.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// readList visits the items of an array. A null has none.
func readList[Item any](decoder *json.Decoder, visit func(Item)) error {
	opening, err := decoder.Token()
	if err != nil || opening == nil {
		return err
	}
	if opening != json.Delim('[') {
		return fmt.Errorf("it has %v in place of a list", opening)
	}
	for decoder.More() {
		var item Item
		if err := decoder.Decode(&item); err != nil {
			return err
		}
		visit(item)
	}
	return expectToken(decoder, json.Delim(']'))
}

func expectToken(decoder *json.Decoder, wanted json.Delim) error {
	token, err := decoder.Token()
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	if err == nil && token != wanted {
		return fmt.Errorf("it has %v in place of %v", token, wanted)
	}
	return err
}
