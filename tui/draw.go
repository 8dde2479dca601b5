package tui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"ccs/internal/render"
)

const (
	borderWidth = 1
	// dialogInset is the distance from a dialog's side to its content: the border, and a margin of one cell.
	dialogInset    = borderWidth + 1
	maxDialogWidth = 76
)

// rect is a part of the screen.
type rect struct{ x, y, width, height int }

func (r rect) contains(x, y int) bool {
	return x >= r.x && x < r.x+r.width && y >= r.y && y < r.y+r.height
}

// sized returns the frame with the size of a rect.
func (f frame) sized(r rect) frame {
	f.width, f.height = r.width, r.height
	return f
}

// insideBorder returns the frame that is left inside a box that fills f.
func (f frame) insideBorder() frame {
	f.width = max(f.width-2*borderWidth, 0)
	f.height = max(f.height-2*borderWidth, 0)
	return f
}

// box is a border with labels in it. The focused one is heavy, so that it stands out without colour too.
type box struct {
	title, footer string
	focused       bool
}

// draw puts the border around body. The result fills the frame exactly.
func (b box) draw(body []string, f frame) []string {
	border, borderStyle, titleStyle := lipgloss.RoundedBorder(), f.Border, f.Muted
	if b.focused {
		border, borderStyle, titleStyle = lipgloss.ThickBorder(), f.Accent, f.Heading
	}

	title, fill := borderLabel(b.title, f.width)
	beforeTitle := borderStyle.Render(border.TopLeft + border.Top)
	afterTitle := borderStyle.Render(strings.Repeat(border.Top, fill) + border.TopRight)
	lines := []string{beforeTitle + titleStyle.Render(title) + afterTitle}

	side := borderStyle.Render(border.Left)
	for _, line := range padLines(body, f.height-2*borderWidth) {
		lines = append(lines, side+render.Fit(line, f.width-2*borderWidth)+side)
	}

	footer, fill := borderLabel(b.footer, f.width)
	beforeFooter := borderStyle.Render(border.BottomLeft + strings.Repeat(border.Bottom, fill))
	afterFooter := borderStyle.Render(border.Bottom + border.BottomRight)
	return append(lines, beforeFooter+f.Muted.Render(footer)+afterFooter)
}

// borderLabel cuts and pads a label for the top or bottom edge of a box. fill is how many cells of that edge are left to draw,
// apart from the two corners and the one cell between the label and its corner.
func borderLabel(label string, boxWidth int) (padded string, fill int) {
	if label != "" {
		padded = " " + render.Cut(label, boxWidth-6) + " "
	}
	return padded, max(boxWidth-3-render.Width(padded), 0)
}

// padLines returns exactly height lines.
func padLines(lines []string, height int) []string {
	padded := make([]string, max(height, 0))
	copy(padded, lines)
	return padded
}

// listRow draws one line of a list, and marks it if the cursor is on it. The mark's column leaves f.width-1 for the content.
func listRow(content string, isCurrent bool, f frame) string {
	if !isCurrent {
		return " " + render.Fit(content, f.width-1)
	}
	line := f.Accent.Render("▌") + render.Fit(content, f.width-1)
	// Styling a placeholder reveals the escape sequence that turns the cursor's background on.
	background, _, _ := strings.Cut(f.Cursor.Render("\x00"), "\x00")
	// Every reset within the line would end the background, so it starts again after each.
	return background + strings.ReplaceAll(line, ansi.ResetStyle, ansi.ResetStyle+background) + ansi.ResetStyle
}

// spread puts left and right at the two ends of a width, and cuts left if it must.
func spread(left, right string, width int) string {
	return render.Fit(left, width-render.Width(right)) + right
}

// paragraph is like wrapped, with a margin of one cell on each side.
func paragraph(content string, style lipgloss.Style, width int) []string {
	return render.Indent(wrapped(content, style, width-2), " ", " ")
}

// wrapped makes plain text safe for the terminal, breaks it into lines, and styles each line.
func wrapped(content string, style lipgloss.Style, width int) []string {
	lines := render.Wrap(render.Text(content), width)
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

// divider draws a horizontal line, with a label in it unless that is empty.
func divider(label string, f frame) string {
	if label != "" {
		label = " " + label + " "
	}
	fill := max(f.width-2-render.Width(label), 0)
	return f.Border.Render("──") + f.Muted.Render(label) + f.Border.Render(strings.Repeat("─", fill))
}

// dialogFrame returns the space inside a dialog's border and margins.
func dialogFrame(screen frame) frame {
	inner := screen
	inner.width = min(screen.width, maxDialogWidth) - 2*dialogInset
	inner.height = screen.height - 2*borderWidth
	return inner
}

// drawDialog returns a dialog with its border, and where on the screen it goes.
// The top edge is fixed where there is room, so that a dialog that grows does not jump.
func drawDialog(d dialog, screen frame) (lines []string, area rect) {
	inner := dialogFrame(screen)
	body := d.view(inner)
	body = render.Indent(body[:min(len(body), inner.height)], " ", " ")

	area.width = inner.width + 2*dialogInset
	area.height = len(body) + 2*borderWidth
	area.x = (screen.width - area.width) / 2
	area.y = min(screen.height/6, screen.height-area.height)
	return box{title: d.title(), focused: true}.draw(body, screen.sized(area)), area
}

// overlay fades the lines of the screen, and puts a dialog's lines over the given area of them.
func overlay(screen, dialogLines []string, area rect, f frame) {
	for y, line := range screen {
		line = ansi.Strip(line)
		if y < area.y || y >= area.y+area.height {
			screen[y] = f.Border.Render(line)
			continue
		}
		middle := dialogLines[y-area.y]
		rightEdge := area.x + render.Width(middle)
		left := render.Fit(ansi.Truncate(line, area.x, ""), area.x)
		right := ansi.TruncateLeft(line, rightEdge, "")
		if render.Width(right) > f.width-rightEdge { // The edge fell inside a wide character.
			right = " " + ansi.TruncateLeft(line, rightEdge+1, "")
		}
		screen[y] = f.Border.Render(left) + middle + f.Border.Render(right)
	}
}
