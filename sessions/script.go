package sessions

import (
	"strings"
)

// shellCommand is one simple command of a shell script, with its quotes taken off.
type shellCommand struct {
	words []string
	// input is its here-document.
	input string
	// next is the operator that follows it: "&&", "||", "|", "&" or ";". A new line counts as ";".
	next string
}

// scriptReader splits a script into commands. It expands nothing, and takes any text, since it only has to tell the commands
// that ran from words that are quoted. A full shell parser would add more to the binary than it has room for.
type scriptReader struct {
	rest     string
	commands []*shellCommand
	// depth counts the open substitutions.
	depth int
}

// hereDocument is one whose text starts on the next line.
type hereDocument struct {
	command   *shellCommand
	delimiter string
}

// unknownText stands for the output of a substitution.
const unknownText = "$()"

func splitScript(script string) []*shellCommand {
	reader := scriptReader{rest: script}
	reader.readList()
	return reader.commands
}

func (r *scriptReader) skip(prefix string) bool {
	if !strings.HasPrefix(r.rest, prefix) {
		return false
	}
	r.rest = r.rest[len(prefix):]
	return true
}

// readList reads commands up to the end of the script, or of the open substitution.
func (r *scriptReader) readList() {
	var documents []hereDocument
	command := &shellCommand{}
	finish := func(next string) {
		if len(command.words) > 0 {
			command.next = next
			r.commands = append(r.commands, command)
			command = &shellCommand{}
		}
	}
	for r.rest != "" && (r.depth == 0 || !r.skip(")")) {
		switch {
		case r.skip(" "), r.skip("\t"), r.skip("\r"), r.skip("\\\n"), r.skip("("), r.skip(")"):
		case r.skip("\n"):
			finish(";")
			for _, document := range documents {
				document.command.input = r.readUpToLine(document.delimiter)
			}
			documents = nil
		case r.rest[0] == '#':
			comment, _, _ := strings.Cut(r.rest, "\n")
			r.skip(comment)
		case r.skip("<<<"):
			command.input = r.readWord()
		case r.skip("<<-"), r.skip("<<"):
			documents = append(documents, hereDocument{command: command, delimiter: r.readWord()})
		case r.skip("&>"), r.skip(">"):
			r.skip("&")
			command.words = append(command.words, ">")
		default:
			if operator := r.readOperator(); operator != "" {
				finish(operator)
			} else {
				command.words = append(command.words, r.readWord())
			}
		}
	}
	finish(";")
}

func (r *scriptReader) readOperator() string {
	for _, operator := range [...]string{"&&", "||", "|", "&", ";"} {
		if r.skip(operator) {
			return operator
		}
	}
	return ""
}

func (r *scriptReader) readUpToLine(delimiter string) string {
	start := r.rest
	for r.rest != "" {
		read := len(start) - len(r.rest)
		var line string
		line, r.rest, _ = strings.Cut(r.rest, "\n")
		if strings.TrimSpace(line) == delimiter {
			return start[:read]
		}
	}
	return start
}

func (r *scriptReader) readWord() string {
	r.rest = strings.TrimLeft(r.rest, " \t")
	var word strings.Builder
	quoted := false
	for r.rest != "" {
		if plain := strings.IndexAny(r.rest, " \t\r\n;&|()<>\"'\\$"); plain > 0 {
			word.WriteString(r.rest[:plain])
			r.rest = r.rest[plain:]
		}
		endsWord := strings.IndexByte(" \t\r\n;&|()>", r.rest[0]) >= 0 || strings.HasPrefix(r.rest, "<<")
		switch {
		case endsWord && !quoted:
			return word.String()
		case r.skip(`"`):
			quoted = !quoted
		case r.skip("\\\n"):
		case r.skip("$("):
			word.WriteString(r.readSubstitution())
		case !quoted && r.skip("'"):
			var literal string
			literal, r.rest, _ = strings.Cut(r.rest, "'")
			word.WriteString(literal)
		default:
			word.WriteByte(r.readByte(quoted))
		}
	}
	return word.String()
}

// readByte reads one byte of a word, without a backslash that escapes it.
func (r *scriptReader) readByte(quoted bool) byte {
	if r.rest[0] == '\\' && len(r.rest) > 1 && (!quoted || strings.IndexByte("\"\\$`", r.rest[1]) >= 0) {
		r.rest = r.rest[1:]
	}
	first := r.rest[0]
	r.rest = r.rest[1:]
	return first
}

// readSubstitution reads what follows "$(", and returns its output. That is known only for cat with a here-document.
func (r *scriptReader) readSubstitution() string {
	const deepest = 16
	if r.depth == deepest {
		return unknownText
	}
	before := len(r.commands)
	r.depth++
	r.readList()
	r.depth--
	if inner := r.commands[before:]; len(inner) == 1 && inner[0].words[0] == "cat" && inner[0].input != "" {
		r.commands = r.commands[:before]
		return inner[0].input
	}
	return unknownText
}
