package claude

import (
	"ccs/internal/rawjson"
	"ccs/internal/text"
	"ccs/sessions"
)

// linesInContext says, by their offsets, which lines a resume would send to the model.
func linesInContext(f sessions.File) (map[int64]bool, error) {
	var links []chainLink
	err := Records(f, 0, f.Size(), func(line sessions.Line, r *Record) error {
		if r.uuid != "" && !r.sidechain {
			links = append(links, chainLinkOf(line, r))
		}
		return nil
	})
	onChain := activeChain(links)
	sent := map[int64]bool{}
	for _, link := range links {
		// The results of parallel calls are sent too, though only their parent is on the chain.
		if onChain[link.uuid] || link.isResult && onChain[link.parent] {
			sent[link.offset] = true
		}
	}
	return sent, err
}

// chainLink is a message's place in the conversation. Its uuids are hashes.
type chainLink struct {
	offset       int64
	uuid, parent uint64
	isResult     bool
	// isRoot is set for a message with no parent: the first one, or a compaction.
	isRoot bool
	// preserved lists the earlier messages that a compaction left in the context.
	preserved []uint64
}

func chainLinkOf(line sessions.Line, r *Record) chainLink {
	link := chainLink{
		offset:   line.Offset,
		uuid:     text.Hash(r.UUID()),
		parent:   text.Hash(r.parent.Text()),
		isResult: r.toolResult != "",
		isRoot:   !r.parent.IsString(),
	}
	r.raw.Get("compactMetadata.preservedMessages.uuids").Items(func(id rawjson.Value) {
		link.preserved = append(link.preserved, text.Hash(id.Text()))
	})
	return link
}

// activeChain follows the parents from the last message back to the last compaction, and returns their uuids.
// Where a parent is missing it goes on in file order, as the client does.
func activeChain(links []chainLink) map[uint64]bool {
	indexOf := map[uint64]int{}
	for i, link := range links {
		indexOf[link.uuid] = i
	}
	onChain := map[uint64]bool{}
	for i := len(links) - 1; i >= 0 && !onChain[links[i].uuid]; {
		link := links[i]
		onChain[link.uuid] = true
		for _, id := range link.preserved {
			onChain[id] = true
		}
		if link.isRoot {
			break
		}
		if parent, known := indexOf[link.parent]; known {
			i = parent
		} else {
			i--
		}
	}
	return onChain
}
