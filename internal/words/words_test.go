package words_test

import (
	"strings"
	"testing"

	"ccs/internal/words"
)

func TestSplit(t *testing.T) {
	const base64 = "QmFzZTY0IGVuY29kZWQgYnl0ZXMgdGhhdCBnbyBvbiBhbmQgb24gYW5kIG9uIGFuZCBvbg=="
	var splitter words.Splitter
	// An inner word is shown after a ">".
	for text, want := range map[string]string{
		"":                          "",
		"Don't max_retry, a/b.go":   "don t max retry a b go",
		"parseHTTPResponse":         "parsehttpresponse >httpresponse >response",
		"TS2345 a1b234":             "ts2345 >2345 a1b234",
		"C++ C# C a#b":              "c++ c# c a b",
		"Café cafe\u0301 Straße":    "cafe cafe strasse",
		"größeÄndern":               "grosseandern >andern",
		"会议记录 ok":                   "会议 议记 记录 录 ok",
		"before " + base64 + " end": "before end",
		"bad\xffbyte":               "bad byte",
		strings.Repeat("x", 100):    strings.Repeat("x", words.Longest),
	} {
		var got []string
		splitter.Split(text, func(w *words.Word) {
			word := string(w.Folded)
			if w.Inner {
				word = ">" + word
			}
			got = append(got, word)
		})
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	for _, c := range []struct {
		term, text, want string
		prefix           bool
	}{
		{term: "serve", text: "Serve a server", want: "Serve"},
		{term: "serve", prefix: true, text: "Serve a server, observe", want: "Serve|server"},
		{term: "server", text: "httpServer", want: "Server"},
		{term: "cmd serve", text: "cmd/serve.go, serve cmd, cmd x serve", want: "cmd/serve"},
		{term: "a a b", text: "a a a b", want: "a a b"},
		{term: "zoe", text: "de Zoë", want: "Zoë"},
		{term: "会", text: "整理会议", want: "会"},
		{term: "会议记录", text: "整理会议记录。", want: "会议记录"},
		{term: "=>", text: "a => b", want: ""},
	} {
		term := words.NewTerm(c.term)
		term.Prefix = c.prefix
		var got []string
		for _, match := range words.NewFinder([]words.Term{term}).Find(c.text) {
			got = append(got, c.text[match.Start:match.End])
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%q in %q finds %q, want %q", c.term, c.text, got, c.want)
		}
	}
}
