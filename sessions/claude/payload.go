package claude

import (
	"strings"

	"ccs/internal/rawjson"
)

// payload measures what one message sends to the API. Lengths are of the JSON.
type payload struct {
	calls []toolCallID
	// answers has the ids of the calls whose results the message holds.
	answers []string
	// images has the length of each image's base64, and outputs that of the text of each tool result.
	images, outputs []int
	// otherBytes is the length of all that is neither an image nor the text of a tool result.
	otherBytes int
	// emptyTexts counts the empty text blocks inside tool results.
	emptyTexts int
	// These mark the client's note that a request failed on a large image, or on its length.
	refusedImage, refusedLength bool
}

// toolCallID is the id of a call of one of the client's tools or, with onServer, of one of the API's own.
type toolCallID struct {
	id       string
	onServer bool
}

func payloadOf(content rawjson.Value) (p payload) {
	eachBlock(content, func(b block) {
		switch {
		case b.kind == "image":
			p.images = append(p.images, imageLength(b))
			return
		case b.kind == "tool_result":
			p.addResult(b)
			return
		case b.kind == "tool_use" || b.kind == "server_tool_use":
			p.calls = append(p.calls, toolCallID{id: b.id.TextCopy(), onServer: b.kind == "server_tool_use"})
		case strings.HasSuffix(b.kind, "_tool_result"):
			p.answers = append(p.answers, b.id.TextCopy())
		}
		p.otherBytes += len(b.raw)
	})
	return p
}

func (p *payload) addResult(result block) {
	p.answers = append(p.answers, result.id.TextCopy())
	length := 0
	eachBlock(result.content, func(part block) {
		switch {
		case part.kind == "image":
			p.images = append(p.images, imageLength(part))
		case isEmptyText(part):
			p.emptyTexts++
		case part.kind == "text":
			length += len(part.text)
		}
	})
	p.outputs = append(p.outputs, length)
}

func imageLength(image block) int { return max(0, len(image.source.Get("data"))-len(`""`)) }

func isEmptyText(b block) bool { return b.kind == "text" && b.raw.IsObject() && b.text == `""` }

// textBytes is the length of all but the images.
func (p *payload) textBytes() int {
	length := p.otherBytes
	for _, output := range p.outputs {
		length += output
	}
	return length
}
