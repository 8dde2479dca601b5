package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"ccs/internal/render"
	"ccs/internal/text"
)

const (
	// Work that ends sooner than this shows no progress.
	progressAfter = 200 * time.Millisecond
	progressEvery = 50 * time.Millisecond
	pipedWidth    = 120
	narrowest     = 20
)

// streams is where a run reads and writes: data to out, progress and notes to stderr.
type streams struct {
	out    *bufio.Writer
	errOut io.Writer
	// styled writes to out, and removes the styles that the output cannot show.
	styled *colorprofile.Writer
	theme  *render.Theme
	width  int

	inIsTerminal, outIsTerminal, errIsTerminal bool
}

// newStreams returns streams with no terminal and no colour.
func newStreams(out, errOut io.Writer) *streams {
	buffered := bufio.NewWriterSize(out, 64<<10)
	styled := &colorprofile.Writer{Forward: buffered}
	// The theme has only the basic colours, so there is no need to ask terminfo or tmux for more.
	s := &streams{out: buffered, errOut: errOut, styled: styled, theme: render.BasicTheme(), width: pipedWidth}
	s.setColors(colorprofile.NoTTY)
	return s
}

func (s *streams) setColors(profile colorprofile.Profile) {
	s.styled.Profile = profile
	s.theme.Colorless = profile < colorprofile.ANSI
}

// hookStreams sends everything to one writer, for the client to show.
func hookStreams(out io.Writer, width int) *streams {
	s := newStreams(out, out)
	if width >= narrowest {
		s.width = width
	}
	if os.Getenv("NO_COLOR") == "" {
		s.setColors(colorprofile.ANSI)
	}
	return s
}

// standardStreams is the process's own streams, with the width and the colours that suit them.
func standardStreams() *streams {
	s := newStreams(os.Stdout, os.Stderr)
	s.inIsTerminal = term.IsTerminal(os.Stdin.Fd())
	s.outIsTerminal = term.IsTerminal(os.Stdout.Fd())
	s.errIsTerminal = term.IsTerminal(os.Stderr.Fd())
	if columns, _ := strconv.Atoi(os.Getenv("COLUMNS")); columns >= narrowest {
		s.width = columns
	}
	if forced, _ := strconv.ParseBool(os.Getenv("CLICOLOR_FORCE")); forced && os.Getenv("NO_COLOR") == "" {
		s.setColors(colorprofile.ANSI)
	}
	if s.outIsTerminal {
		s.setColors(colorprofile.Env(os.Environ()))
		if width, _, err := term.GetSize(os.Stdout.Fd()); err == nil && width > 0 {
			s.width = width
		}
	}
	return s
}

// print writes lines of styled text. Errors surface when out is flushed.
func (s *streams) print(lines ...string) {
	for _, line := range lines {
		_, _ = s.styled.WriteString(line + "\n")
	}
}

func (s *streams) encoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if s.outIsTerminal {
		encoder.SetIndent("", "  ")
	}
	return encoder
}

func (s *streams) printJSON(value any) error { return s.encoder(s.out).Encode(value) }

// printJSONList encodes one item at a time, since the whole would take several times the memory of the list.
func printJSONList[T, J any](s *streams, list []T, describe func(T) J, after string) error {
	var item bytes.Buffer
	encoder := s.encoder(&item)
	separator := ""
	fmt.Fprint(s.out, "[")
	for _, value := range list {
		item.Reset()
		if err := encoder.Encode(describe(value)); err != nil {
			return err
		}
		fmt.Fprintf(s.out, "%s%s", separator, item.Bytes()[:item.Len()-1])
		separator = ","
	}
	_, err := fmt.Fprint(s.out, "]", after)
	return err
}

// note tells the person something that is not the command's data.
func (s *streams) note(format string, args ...any) {
	_ = s.out.Flush()
	fmt.Fprintln(s.errOut, text.Printable(fmt.Sprintf(format, args...)))
}

func (s *streams) canAsk() bool { return s.inIsTerminal && s.errIsTerminal }

// ask returns the line that the person types. Call it only if canAsk.
func (s *streams) ask(ctx context.Context, question string) (string, error) {
	_ = s.out.Flush()
	fmt.Fprint(s.errOut, text.Printable(question)+" ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // The end of input is an empty answer.
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// confirm is false unless a person says yes.
func (s *streams) confirm(ctx context.Context, question string) bool {
	if !s.canAsk() {
		return false
	}
	answer, _ := s.ask(ctx, question+" [y/N]")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// progress returns a function that draws a bar, and one that erases it.
func (s *streams) progress(label string) (report func(done, total int64), finish func()) {
	var mu sync.Mutex
	next := time.Now().Add(progressAfter)
	drawn := false
	report = func(done, total int64) {
		mu.Lock()
		defer mu.Unlock()
		if s.errIsTerminal && total > 0 && time.Now().After(next) {
			next = time.Now().Add(progressEvery)
			drawn = true
			fmt.Fprintf(s.errOut, "\r\x1b[K%s %s", label, render.Progress(done, total, 24))
		}
	}
	return report, func() {
		mu.Lock()
		defer mu.Unlock()
		if drawn {
			fmt.Fprint(s.errOut, "\r\x1b[K")
		}
		drawn = false
	}
}
