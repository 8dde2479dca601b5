package claude

import "ccs/internal/rawjson"

// message is the "message" member of a record: what was sent to the model, or what came back.
// It is cut up while its record is, since it has most of a transcript's text, and nearly every reader goes into it.
type message struct {
	raw, id, model, content rawjson.Value
	usage                   usageCounts
	// onlyBlock is set if the content is a list of one block, as it nearly always is.
	onlyBlock block
}

// read fills in the message from the reader's next value.
func (m *message) read(reader *rawjson.Reader) {
	start := reader.Offset()
	for key := range reader.Members() {
		switch key {
		case "id":
			m.id = reader.Value()
		case "model":
			m.model = reader.Value()
		case "usage":
			m.usage.read(reader)
		case "content":
			m.readContent(reader)
		default:
			reader.Value()
		}
	}
	m.raw = reader.Since(start)
}

func (m *message) readContent(reader *rawjson.Reader) {
	start := reader.Offset()
	for i := range reader.Items() {
		if i == 0 {
			m.onlyBlock.read(reader)
		} else {
			m.onlyBlock = block{}
			reader.Value()
		}
	}
	m.content = reader.Since(start)
}

// eachBlock visits the blocks of the content.
func (m *message) eachBlock(visit func(block)) {
	if m.onlyBlock.raw != "" {
		visit(m.onlyBlock)
	} else {
		eachBlock(m.content, visit)
	}
}
