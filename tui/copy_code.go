package tui

import (
	"cmp"

	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

// copyCode copies a call's command without its output, or one block of code from a message. If there are several, it asks which.
// It reads the disk, so it must run in the background.
func (r *reader) copyCode(item sessions.Item) effect {
	whole, err := r.conversation.Whole(item.Message)
	if err != nil {
		return effect{err: err}
	}
	if whole.Kind == sessions.ToolCall && whole.Call.Argument != "" {
		return copyText(text.Printable(cmp.Or(render.DescribeCall(whole.Call, render.Unmasked).Command, whole.Call.Argument)))
	}
	var choices []choice
	for i, block := range render.CodeBlocks(text.Printable(whole.Text)) {
		choices = append(choices, choice{key: numberKey(i), label: oneLine(block.Code), do: func() effect { return copyText(block.Code) }})
	}
	switch len(choices) {
	case 0:
		return effect{notice: "This message has no block of code"}
	case 1:
		return choices[0].do()
	}
	return effect{open: &menu{heading: "Copy which block?", choices: choices}}
}
