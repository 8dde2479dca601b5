package claude

import "ccs/sessions"

const (
	// longestSlimOutput is the length past which a slim fork cuts the text of a tool result.
	longestSlimOutput = 8000
	// tokensPerImage is about what a screenshot takes once the API has scaled it down.
	tokensPerImage = 1600
	slimImageNote  = "[An image was here. ccs cut it from this copy of the session.]"
)

// Slimming is what a slim fork cuts from the history that a resume sends.
type Slimming struct {
	// Images counts the images that go, and Outputs the tool results that are shortened.
	Images  int         `json:"images"`
	Outputs int         `json:"outputs"`
	Before  ContextSize `json:"before"`
	After   ContextSize `json:"after"`

	edits edits
}

// ContextSize measures the messages that a resume sends. Tokens is an estimate.
type ContextSize struct {
	Bytes  int64 `json:"bytes"`
	Tokens int64 `json:"tokens"`
}

func (s *ContextSize) addText(length int) {
	s.Bytes += int64(length)
	s.Tokens += int64(length / bytesPerToken)
}

func (s *ContextSize) addImage(length int) {
	s.Bytes += int64(length)
	s.Tokens += tokensPerImage
}

// PlanSlimming plans to cut from f[:end] all long tool output, and the images before the last prompt.
// leaf is the uuid of the record that the copy ends at, or empty for the one that the client would choose.
func PlanSlimming(f sessions.File, end int64, leaf string) (*Slimming, error) {
	c, err := readChain(f, end, func(*Record) {})
	if err != nil {
		return nil, err
	}
	last := c.byUUID[leaf]
	if last == nil {
		last = c.leaf()
	}
	history := c.inFileOrder(c.history(last))
	lastPrompt := 0
	for i, l := range history {
		if l.role == rolePrompt {
			lastPrompt = i
		}
	}
	s := &Slimming{edits: edits{}}
	for i, l := range history {
		s.slimText(l)
		s.slimImages(l, i < lastPrompt)
	}
	return s, nil
}

func (s *Slimming) slimText(l *link) {
	s.Before.addText(l.payload.otherBytes)
	s.After.addText(l.payload.otherBytes)
	for _, length := range l.payload.outputs {
		s.Before.addText(length)
		if length > longestSlimOutput {
			s.Outputs++
			s.edits.of(l.uuid).longestOutput = longestSlimOutput
			length = keptHead + keptTail
		}
		s.After.addText(length)
	}
}

func (s *Slimming) slimImages(l *link, areOld bool) {
	for place, length := range l.payload.images {
		s.Before.addImage(length)
		if !areOld {
			s.After.addImage(length)
			continue
		}
		s.Images++
		s.edits.of(l.uuid).imageNotes[place] = slimImageNote
		s.After.addText(len(slimImageNote))
	}
}
