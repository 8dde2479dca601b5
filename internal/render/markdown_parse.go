package render

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extended "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"ccs/internal/syntax"
)

// LongestMarkdown is the most bytes that are parsed. A longer text is a pasted log, on which a parser can take far too long.
const LongestMarkdown = 64 << 10

var markdownParser = sync.OnceValue(func() parser.Parser {
	extensions := parser.WithExtensions(extension.NewTableParser(), extension.NewTaskListItemParser(), extension.NewStrikethroughParser())
	return parser.New(extensions)
})

// ParseMarkdown parses a text for the terminal or for a page. The nodes point into the source that it returns.
// Markdown drops the cells that a row has beyond its table's columns. Here they are kept, by escaping the bars that made them.
func ParseMarkdown(text string) (document ast.Node, source []byte) {
	source = []byte(text)
	document = markdownParser().Parse(source)
	var bars []int
	eachNode(document, func(row *extended.TableRow) {
		line, _, _ := strings.Cut(text[row.Pos():], "\n")
		for _, bar := range surplusBars(line, row.ChildCount()) {
			bars = append(bars, row.Pos()+bar)
		}
	})
	if bars == nil {
		return document, source
	}
	slices.Sort(bars)
	source = nil
	done := 0
	for _, bar := range bars {
		source = append(append(source, text[done:bar]...), '\\')
		done = bar
	}
	source = append(source, text[done:]...)
	return markdownParser().Parse(source), source
}

// eachNode visits the nodes of one type, in the order of the text.
func eachNode[Node ast.Node](parent ast.Node, visit func(Node)) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		if node, ok := child.(Node); ok {
			visit(node)
		}
		eachNode(child, visit)
	}
}

// surplusBars returns the offsets of the bars that give a row more cells than there are columns.
// Bars within code are taken first, as in `a || b`, and then the last ones.
func surplusBars(row string, columns int) []int {
	first := len(row) - len(strings.TrimLeft(row, " \t"))
	last := len(strings.TrimRight(row, " \t\r")) - 1
	var inCode, outside []int
	openTicks := 0
	for i := first; i < last; i++ {
		switch {
		case row[i] == '`':
			ticks := len(row[i:]) - len(strings.TrimLeft(row[i:], "`"))
			i += ticks - 1
			if openTicks == ticks {
				openTicks = 0
			} else if openTicks == 0 && strings.Contains(row[i+1:], "`") {
				openTicks = ticks
			}
		case row[i] != '|' || i == first || row[i-1] == '\\':
		case openTicks > 0:
			inCode = append(inCode, i)
		default:
			outside = append(outside, i)
		}
	}
	separators := columns - 1
	if len(inCode)+len(outside) <= separators {
		return nil
	}
	return append(inCode, outside[min(separators, len(outside)):]...)
}

// ItemNumber is the number that an item of an ordered list was written with. Markdown would count on from the first item.
func ItemNumber(item ast.Node, source []byte) string {
	rest := bytes.TrimLeft(source[item.Pos():], " \t")
	return string(rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789"))])
}

// Target is the address and the title of a link, an image or a reference's definition. It is empty for other nodes.
func Target(node ast.Node, source []byte) string {
	var address, title string
	switch node := node.(type) {
	case *ast.Link:
		address = node.Destination.Value(source)
		title = node.Title.Value(source)
	case *ast.Image:
		address = node.Destination.Value(source)
		title = node.Title.Value(source)
	case *ast.LinkReferenceDefinition:
		address = node.Destination.Value(source)
		title = node.Title.Value(source)
	}
	if title != "" {
		address += ` "` + title + `"`
	}
	return Line(address)
}

// TargetNote is what follows the label of a link or an image. It is empty if the label says the same.
func TargetNote(node ast.Node, source []byte) string {
	target := Target(node, source)
	if node.Kind() == ast.KindImage {
		return " (image: " + target + ")"
	}
	label := ""
	eachNode(node, func(text *ast.Text) { label += text.Value.Value(source) })
	if target == "" || target == label {
		return ""
	}
	return " (" + target + ")"
}

// Definition is the line that defines a reference, which Markdown would hide.
func Definition(node *ast.LinkReferenceDefinition, source []byte) string {
	return "[" + Line(node.Label.Value(source)) + "]: " + Target(node, source)
}

// CodeBlock is a block of code in a Markdown text.
type CodeBlock struct {
	Language, Code string
	// Caption is what follows the opening fence, unless that is only the name of a language that the colours show.
	Caption string
}

// CodeBlockOf reads a parsed block of code.
func CodeBlockOf(node *ast.CodeBlock, source []byte) CodeBlock {
	info := Line(node.Info.Value(source))
	block := CodeBlock{Code: strings.TrimSuffix(node.Value.Str(source), "\n")}
	block.Language, _, _ = strings.Cut(info, " ")
	if !syntax.Knows(info) {
		block.Caption = info
	}
	return block
}

// CodeBlocks lists the blocks of code in a Markdown text.
func CodeBlocks(text string) (blocks []CodeBlock) {
	if len(text) > LongestMarkdown {
		return nil
	}
	document, source := ParseMarkdown(text)
	eachNode(document, func(node *ast.CodeBlock) { blocks = append(blocks, CodeBlockOf(node, source)) })
	return blocks
}
