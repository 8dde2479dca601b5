package claude

import (
	"cmp"
	"strings"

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
	if !content.IsArray() {
		return
	}
	reader := rawjson.NewReader(string(content))
	for range reader.Items() {
		var b block
		b.read(&reader)
		if b.raw != "" {
			visit(b)
		}
	}
}

// read fills in an empty block from the reader's next value.
func (b *block) read(reader *rawjson.Reader) {
	start := reader.Offset()
	for key := range reader.Members() {
		b.set(key, reader.Value())
	}
	b.raw = reader.Since(start)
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

// otherMessage reads a server tool's result, a document, or a block of a kind that ccs does not know.
func (b *block) otherMessage() sessions.Message {
	if strings.HasSuffix(b.kind, "_tool_result") {
		output := readableTextIn(b.content)
		failed := b.failed || strings.HasSuffix(b.content.Get("type").Text(), "_error")
		result := sessions.Result{Output: output, Unsuccessful: failed}
		return sessions.Message{Kind: sessions.ToolResult, Text: output, CallID: b.id.Text(), Failed: failed, Result: result}
	}
	return sessions.Message{Kind: sessions.Attachment, Name: b.kind, Text: b.readableText()}
}

func isDocument(m sessions.Message) bool {
	return m.Kind == sessions.Attachment && m.Name == "document"
}

// readableText is what can be read of a block that is neither text nor an image. Of a PDF, that is its title and its type.
func (b *block) readableText() string {
	readable := readableTextIn(b.raw)
	if b.kind == "document" && (readable == "" || b.source.Get("type") == `"base64"`) {
		return strings.TrimSpace(readable + " (" + cmp.Or(b.source.Get("media_type").Text(), b.kind) + ")")
	}
	return readable
}

// readableTextIn joins the strings of a value, a line each, without labels, ids and encoded data.
func readableTextIn(value rawjson.Value) string {
	hasPlainData := strings.Contains(string(value), "text/plain")
	var texts []string
	value.EachString(func(key string, v rawjson.Value) {
		isLabel := key == "type" || key == "media_type" || key == "id" || strings.HasSuffix(key, "_id")
		isEncoded := key == "signature" || strings.HasPrefix(key, "encrypted") || key == "data" && !hasPlainData
		if !isLabel && !isEncoded && v != `""` {
			texts = append(texts, v.Text())
		}
	})
	return strings.Join(texts, "\n")
}

// textsOf copies the text blocks of a message's content.
func textsOf(content rawjson.Value) (texts []string) {
	eachBlock(content, func(b block) {
		if b.kind == "text" {
			texts = append(texts, strings.TrimSpace(b.text.TextCopy()))
		}
	})
	return texts
}
