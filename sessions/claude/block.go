package claude

import (
	"ccs/internal/rawjson"
	"ccs/sessions"
)

// block is one element of a message's content.
type block struct {
	raw                                    rawjson.Value
	kind                                   string
	text, id, name, input, content, source rawjson.Value
	failed                                 bool
}

// eachBlock visits the blocks of a message's content. Content that is a plain string counts as one text block.
func eachBlock(content rawjson.Value, visit func(block)) {
	if content.IsString() {
		visit(block{raw: content, kind: "text", text: content})
	}
	content.Items(func(item rawjson.Value) {
		b := block{raw: item}
		item.Members(b.set)
		visit(b)
	})
}

// set stores one member of the block, if it is one that ccs uses.
func (b *block) set(key string, v rawjson.Value) {
	switch key {
	case "type":
		b.kind = v.Text()
	case "text", "thinking":
		b.text = v
	case "id", "tool_use_id":
		b.id = v
	case "name":
		b.name = v
	case "input":
		b.input = v
	case "content":
		b.content = v
	case "source":
		b.source = v
	case "is_error":
		b.failed = v == "true"
	}
}

// image turns an image block into a message.
func (b *block) image() sessions.Message {
	return sessions.Message{Kind: sessions.Image, Name: b.source.Get("media_type").Text(), Text: b.source.Get("data").Text()}
}
