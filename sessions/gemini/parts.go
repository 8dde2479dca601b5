package gemini

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

// injectedTags wrap what the client adds to a user's messages.
var injectedTags = []string{"session_context", "loaded_context", "hook_context"}

// referencesOpening starts the files that a prompt names. Older clients do not record the prompt without them.
const referencesOpening = "--- Content from referenced files ---"

// splitParts is a message's content, sorted by what it is.
type splitParts struct {
	text             string
	thoughts, others []rawjson.Value
}

// splitContent reads a string, a part or a list of either. It leaves out calls and results, which the messages have in toolCalls too.
func splitContent(content, messageType rawjson.Value, scratch *[]byte) (split splitParts) {
	var texts []string
	add := func(part rawjson.Value) {
		words := part
		if part.IsObject() {
			if isToolTraffic(part) {
				return
			}
			words = part.Get("text")
		}
		switch {
		case words.IsString() && part.Get("thought") == "true":
			split.thoughts = append(split.thoughts, words)
		case words.IsString() && messageType == userType:
			texts = append(texts, withoutInjected(words.TextIn(scratch)))
		case words.IsString():
			texts = append(texts, words.TextIn(scratch))
		case part.IsObject():
			split.others = append(split.others, part)
		}
	}
	if content.IsArray() {
		content.Items(add)
	} else {
		add(content)
	}
	if messageType != userType {
		split.text = strings.TrimSpace(strings.Join(texts, "")) // The parts of a reply are pieces of one stream.
		return split
	}
	typed, _, _ := strings.Cut(strings.Join(texts, "\n"), referencesOpening)
	split.text = strings.TrimSpace(typed)
	return split
}

func isToolTraffic(part rawjson.Value) bool {
	// Looking at the first key spares a pass over a long result.
	return strings.HasPrefix(string(part), `{"function`) || part.Get("functionResponse") != "" || part.Get("functionCall") != ""
}

// withoutInjected drops the elements that the client put at the start of a text.
func withoutInjected(content string) string {
	for {
		afterBracket, isTagged := strings.CutPrefix(strings.TrimSpace(content), "<")
		i := slices.IndexFunc(injectedTags, func(tag string) bool { return isTagged && strings.HasPrefix(afterBracket, tag+">") })
		if i < 0 {
			return content
		}
		_, content, _ = strings.Cut(content, "</"+injectedTags[i]+">")
		// The client may add more of its own after the description of the session.
		if injectedTags[i] == "session_context" {
			return ""
		}
	}
}

// otherPart reads a part that is no plain text: an image, a document, or something that ccs does not know.
func otherPart(part rawjson.Value) sessions.Message {
	if inline := part.Get("inlineData"); inline != "" {
		mediaType := inline.Get("mimeType").Text()
		if strings.HasPrefix(mediaType, "image/") {
			return sessions.Message{Kind: sessions.Image, Name: mediaType, Text: inline.Get("data").Text()}
		}
		return sessions.Message{Kind: sessions.Attachment, Name: cmp.Or(mediaType, "data"), Text: "(binary content)"}
	}
	name := ""
	part.Members(func(key string, _ rawjson.Value) { name = cmp.Or(name, key) })
	return sessions.Message{Kind: sessions.Attachment, Name: name, Text: readableTextIn(part)}
}

// unreadableKeys hold ids and the like, which say nothing to a person.
var unreadableKeys = []string{"id", "type", "timestamp", "thoughtSignature", "mimeType", "model"}

// readableTextIn gathers the texts in a value of an unknown shape.
func readableTextIn(v rawjson.Value) string {
	var texts []string
	v.EachString(func(key string, words rawjson.Value) {
		if !slices.Contains(unreadableKeys, key) {
			texts = append(texts, words.Text())
		}
	})
	return strings.TrimSpace(strings.Join(texts, "\n"))
}
