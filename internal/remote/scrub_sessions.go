package remote

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"ccs/internal/archive"
	"ccs/internal/disk"
)

// remoteScrub replaces the heads and packs of some sessions that hold a scrubbed text. It needs none of them to be here.
type remoteScrub struct {
	*Sync
	// store reads the remote's packs, from the archive here or from the staging folder.
	store archive.Store
	// sources has, by its name, the file on the remote that stands for each pack.
	sources map[string]string
	// settled gets each file that was searched, and whether it may still hold a text.
	settled map[string]bool

	newPacks []string
	newHeads map[string][]byte
	oldHeads []headName
	oldPacks []string
	// kept has the packs that a head still names once the replacements are made.
	kept map[string]bool
}

// scrubSessions sends the replacements before it erases anything. packs has the names of each session's packs.
func (r *remoteScrub) scrubSessions(ctx context.Context, ids []string, packs map[string][]string) error {
	var names []headName
	for _, id := range ids {
		names = append(names, r.remote.heads[id]...)
	}
	heads, _, err := r.fetchHeads(ctx, names)
	if err != nil {
		return err
	}
	r.store.Elsewhere, r.sources, r.kept = map[string]string{}, map[string]string{}, map[string]bool{}
	files := r.findPacksOf(heads)
	loose := map[string][]string{}
	for _, id := range ids {
		for _, name := range union(packs[id], nil) {
			if r.sources[name] == "" {
				loose[id] = append(loose[id], name)
				files = append(files, r.readFromRemote(name, r.anyFileOf(name)))
			}
		}
	}
	if _, err := r.fetch(ctx, slices.DeleteFunc(files, func(file string) bool { return file == "" })); err != nil {
		return err
	}

	for _, fetched := range heads {
		if err := errors.Join(r.scrubHead(fetched), ctx.Err()); err != nil {
			return err
		}
	}
	for id, names := range loose {
		change, err := r.store.ScrubLoosePacks(id, names, r.scrubs.matcher)
		if err == nil {
			err = r.stage(change, names)
		}
		if err != nil {
			return err
		}
	}
	if err := r.sendRecordsOfFound(ctx); err != nil {
		return err
	}
	return r.publish(ctx)
}

// findPacksOf settles where the packs of the heads are read from, and returns the files to fetch for that.
func (r *remoteScrub) findPacksOf(heads []arrival) (files []string) {
	for _, fetched := range heads {
		for _, pack := range fetched.Manifest.Packs {
			if r.store.Elsewhere[pack.Name] != "" {
				continue
			}
			file := r.remote.locate(packPath(pack), pack.Size())
			if local := r.findLocalPack(fetched.name.id, pack, file); local != "" {
				r.store.Elsewhere[pack.Name], r.sources[pack.Name] = local, file
			} else {
				files = append(files, r.readFromRemote(pack.Name, file))
			}
		}
	}
	return files
}

// readFromRemote has a pack read from a file on the remote, and returns that file. It is empty for a pack that is not there.
func (r *remoteScrub) readFromRemote(pack, file string) string {
	r.sources[pack] = file
	if file != "" {
		r.store.Elsewhere[pack] = r.stagedPath(file)
	}
	return file
}

// anyFileOf returns a pack's own file on the remote or, failing that, a conflict copy.
func (r *remoteScrub) anyFileOf(pack string) string {
	name := packsDir + "/" + pack
	for _, file := range append([]string{name}, r.remote.copies[name]...) {
		if _, isThere := r.remote.sizes[file]; isThere {
			return file
		}
	}
	return ""
}

// scrubHead prepares the replacement of a head, if it or any of its packs holds a text.
func (r *remoteScrub) scrubHead(old arrival) error {
	var packs []string
	for _, pack := range old.Manifest.Packs {
		packs = append(packs, pack.Name)
	}
	// A pack that an earlier head needed too has been searched already.
	change, err := r.store.ScrubManifest(old.Manifest, r.scrubs.matcher, func(pack string) bool { return r.isSearched(r.sources[pack]) })
	if err != nil {
		return err
	}
	if err := r.stage(change, packs); err != nil {
		return err
	}
	next := old.head
	var notesChanged bool
	next.Notes, notesChanged = scrubNotes(old.Notes, r.scrubs.matcher)
	if change.Manifest != nil {
		next.Manifest = change.Manifest
	}
	for _, pack := range next.Manifest.Packs {
		r.kept[pack.Name] = true
		// What replaces a damaged pack is damaged too, and no machine can be asked for it.
		pack.Lost = pack.Lost || pack.SHA256 == ""
	}
	if change.Manifest == nil && !notesChanged {
		r.markSearched(r.remote.locate(old.name.path(), old.name.size))
		return nil
	}
	next.Ancestors = union(old.Ancestors, []string{old.name.hash})
	next.ScrubbedFrom = union(old.ScrubbedFrom, []string{old.name.hash})
	name, data := next.encode()
	r.newHeads[name.String()] = data
	r.oldHeads = append(r.oldHeads, old.name)
	return nil
}

// stage writes a change's new packs to the staging folder, and notes what the search found of each of the packs.
func (r *remoteScrub) stage(change archive.Scrubbed, packs []string) error {
	dir, err := r.staging("out")
	if err != nil {
		return err
	}
	for _, replacement := range change.Packs {
		f, err := os.OpenFile(filepath.Join(dir, replacement.New.Name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, disk.FileMode)
		if err != nil {
			return err
		}
		if err := errors.Join(replacement.Write(f), f.Close()); err != nil {
			return err
		}
		r.newPacks = append(r.newPacks, replacement.New.Name)
		r.oldPacks = append(r.oldPacks, replacement.Old.Name)
	}
	for _, pack := range packs {
		file := r.sources[pack]
		if file == "" || !disk.Exists(r.store.PackPath(pack)) {
			continue
		}
		r.settled[file] = slices.Contains(change.Unreadable, pack)
		if !r.settled[file] && !change.Replaces(pack) {
			r.markSearched(file)
		}
	}
	return nil
}

// publish erases heads before packs. If it is interrupted, the next sync then finds packs with no head, and replaces those.
func (r *remoteScrub) publish(ctx context.Context) error {
	dir, err := r.staging("out")
	if err != nil {
		return err
	}
	if err := r.upload(ctx, dir, packsDir, union(r.newPacks, nil)); err != nil {
		return err
	}
	if err := r.send(ctx, headsDir, r.newHeads); err != nil {
		return err
	}
	for file := range r.newHeads {
		if name, _ := parseHeadName(file); !slices.Contains(r.remote.heads[name.id], name) {
			r.remote.heads[name.id] = append(r.remote.heads[name.id], name)
		}
	}

	var heads, packs []string
	for _, name := range r.oldHeads {
		r.remote.heads[name.id] = slices.DeleteFunc(r.remote.heads[name.id], func(other headName) bool { return other == name })
		heads = append(heads, name.path())
	}
	for _, name := range r.oldPacks {
		// A pack that only has the start of a text can be needed by a head that does not have the rest.
		if !r.kept[name] {
			packs = append(packs, packsDir+"/"+name)
		}
	}
	for _, originals := range [][]string{heads, packs} {
		files := slices.Clone(originals)
		for _, name := range originals {
			r.scrubs.replaced[name] = true
			files = append(files, r.remote.copies[name]...)
		}
		if err := r.eraseScrubbed(ctx, files); err != nil {
			return err
		}
	}
	return nil
}
