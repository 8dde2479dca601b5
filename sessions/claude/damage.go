package claude

import (
	"fmt"
	"regexp"
	"slices"

	"ccs/internal/text"
	"ccs/sessions"
)

// The API's limits, in bytes of JSON.
const (
	largestImage   = 5 << 20
	largestRequest = 32_000_000
	// roomyRequest is what a repair brings a request down to, so that the system prompt and a few more turns fit.
	roomyRequest = 28_000_000
	// mostImages is how many of the newest images the client sends.
	mostImages = 100
	// bytesPerToken is about right for English, and generous for code and logs.
	bytesPerToken   = 4
	largestContext  = 1_000_000 * bytesPerToken
	smallestContext = 200_000 * bytesPerToken
)

var (
	validToolID       = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	validServerToolID = regexp.MustCompile(`^srvtoolu_[A-Za-z0-9_]+$`)
)

// Damage is what keeps a transcript from being resumed with its whole history, and the edits that mend it.
//
// The client itself drops a tool result with no call, answers a call with no result, and drops an empty
// text block of a message. So those are not damage.
type Damage struct {
	// Messages is how many messages a resume should send, and LeftOut how many of them it would not.
	Messages, LeftOut int
	Breaks

	// EmptyTexts counts the empty text blocks inside tool results, and HugeOutputs the tool results that are larger than the context.
	EmptyTexts, LargeImages, BadToolIDs, HugeOutputs int
	// ExcessImages is how many of the oldest images must go for a request to fit in the API's limit.
	ExcessImages int

	// FileSize is the length of the file that was looked at.
	FileSize int64
	// UnknownKinds is no damage. It is counted here because it takes the same pass through the file.
	UnknownKinds KindCounts

	edits      edits
	newToolIDs map[string]string
	// A stale bookmark is the line at bookmarkOffset, and should name leaf.
	bookmarkOffset int64
	leaf           string
}

// Found reports whether there is anything to mend.
func (d Damage) Found() bool { return d.LeftOut > 0 || d.ExcessImages > 0 || d.IsRefused() }

// IsRefused reports whether the API would refuse the history.
func (d Damage) IsRefused() bool { return d.EmptyTexts+d.LargeImages+d.BadToolIDs+d.HugeOutputs > 0 }

// FindDamage works out the history that a resume would send, and looks for what it lacks and for what the API refuses.
func FindDamage(f sessions.File) (Damage, error) {
	damage := Damage{FileSize: f.Size(), UnknownKinds: KindCounts{}, edits: edits{}, newToolIDs: map[string]string{}}
	c, err := readChain(f, f.Size(), damage.UnknownKinds.add)
	if err != nil {
		return damage, err
	}
	// The other checks look at the mended history, since it may bring back a message that the API refuses.
	history := c.inFileOrder(damage.checkLinks(c))
	damage.checkToolIDs(history)
	textBytes := damage.checkOutputs(history)
	damage.checkImages(history, textBytes)
	return damage, nil
}

// checkLinks mends the breaks in the chain, and returns the history that the client loads after that.
func (d *Damage) checkLinks(c *chain) linkSet {
	loaded := c.history(c.leaf())
	leaf := c.intendedLeaf()
	relinker := relinker{chain: c, loaded: loaded, walked: linkSet{}, newParents: map[string]string{}}
	relinker.walk(leaf)
	mended := loaded
	isStale := c.leaf() != leaf
	if isStale || len(relinker.newParents) > 0 {
		mended = c.history(leaf)
	}
	for l := range mended {
		if l.isMessage() {
			d.Messages++
		}
		if l.isMessage() && !loaded[l] {
			d.LeftOut++
		}
	}
	if d.LeftOut == 0 {
		return loaded
	}
	d.Breaks = relinker.breaks
	d.StaleBookmark = isStale
	d.bookmarkOffset = c.bookmark.offset
	d.leaf = leaf.uuid
	for uuid, parent := range relinker.newParents {
		d.edits.of(uuid).parent = parent
	}
	return mended
}

// checkToolIDs finds the ids that break the API's patterns. The client drops a call that has no result, so that one does no harm.
func (d *Damage) checkToolIDs(history []*link) {
	replacements := map[string]string{}
	for _, l := range history {
		for _, call := range l.payload.calls {
			switch {
			case call.onServer && !validServerToolID.MatchString(call.id):
				replacements[call.id] = fmt.Sprintf("srvtoolu_%016x", text.Hash(call.id))
			case !validToolID.MatchString(call.id):
				replacements[call.id] = fmt.Sprintf("toolu_%016x", text.Hash(call.id))
			}
		}
		for _, id := range l.payload.answers {
			if replacement, isBad := replacements[id]; isBad {
				d.newToolIDs[id] = replacement
			}
		}
	}
	d.BadToolIDs = len(d.newToolIDs)
}

// checkOutputs finds empty blocks and huge texts in tool results. It returns the length of all the text that is sent after the repair.
func (d *Damage) checkOutputs(history []*link) (textBytes int) {
	// A transcript does not say how large its context is, unless a request has failed on that since the model last replied.
	contextSize := largestContext
	for _, l := range history {
		if l.payload.refusedLength {
			contextSize = smallestContext
		} else if l.role == roleReply {
			contextSize = largestContext
		}
	}
	for _, l := range history {
		textBytes += l.payload.textBytes()
		if l.payload.emptyTexts > 0 {
			d.EmptyTexts += l.payload.emptyTexts
			d.edits.of(l.uuid).dropEmptyTexts = true
		}
		for _, length := range l.payload.outputs {
			if length > contextSize {
				d.HugeOutputs++
				d.edits.of(l.uuid).longestOutput = contextSize
				textBytes -= length
			}
		}
	}
	return textBytes
}

// sentImage is an image of the history. place counts the images of its record.
type sentImage struct {
	uuid          string
	place, length int
}

// checkImages finds the images that are too large, each alone or all together.
func (d *Damage) checkImages(history []*link, textBytes int) {
	// Once a request has failed on a large image, the client leaves out those that came before.
	lastRefusal := -1
	for i, l := range history {
		if l.payload.refusedImage {
			lastRefusal = i
		}
	}
	var images []sentImage
	for i, l := range history {
		for place, length := range l.payload.images {
			if length <= largestImage {
				images = append(images, sentImage{uuid: l.uuid, place: place, length: length})
			} else if i > lastRefusal {
				d.LargeImages++
				d.edits.of(l.uuid).imageNotes[place] = "[An image over the API's limit of 5 MB was here.]"
			}
		}
	}
	d.shedImages(images, textBytes)
}

// shedImages keeps the newest images that fit in a request, if not all do.
func (d *Damage) shedImages(images []sentImage, textBytes int) {
	requestSize := textBytes
	for _, image := range images[max(0, len(images)-mostImages):] {
		requestSize += image.length
	}
	if requestSize <= largestRequest {
		return
	}
	requestSize = textBytes
	for _, image := range slices.Backward(images) {
		requestSize += image.length
		if requestSize > roomyRequest {
			d.ExcessImages++
			d.edits.of(image.uuid).imageNotes[image.place] = "[An image was here. ccs cut it to fit the API's limit of 32 MB.]"
		}
	}
}
