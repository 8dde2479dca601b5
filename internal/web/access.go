package web

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	// accessFile lets another ccs of the same user find this server.
	accessFile        = claude.OwnDir + "/ui.json"
	accessFileVersion = 1
	maxAccessFileSize = 4096
	ticketLifetime    = time.Minute
)

// Access is what it takes to reach a running server.
type Access struct {
	Version int    `json:"version"`
	Port    int    `json:"port"`
	Token   string `json:"token"`
	PID     int    `json:"pid"`
}

func newAccess(port int) Access {
	return Access{Version: accessFileVersion, Port: port, Token: rand.Text(), PID: os.Getpid()}
}

func (a Access) host() string { return "127.0.0.1:" + strconv.Itoa(a.Port) }

// URL opens the pages for as long as the server runs.
func (a Access) URL() string { return "http://" + a.host() + "/?token=" + a.Token }

// OneTimeURL opens the pages once, within a minute. It is for a browser's command line, which other users can read.
// In place of the token it holds a ticket: the time of issue, and a signature of that time.
func (a Access) OneTimeURL() string {
	issued := strconv.FormatInt(time.Now().UnixNano(), 10)
	return "http://" + a.host() + "/?token=" + issued + "." + a.ticketSignature(issued)
}

func (a Access) ticketSignature(issued string) string { return a.sign("ticket " + issued) }

// proof answers a challenge in a way that only this server, on this data dir, can. It does not reveal the token.
func (a Access) proof(challenge, dataDir string) string {
	return a.sign("proof " + challenge + dataDir)
}

func (a Access) sign(message string) string {
	mac := hmac.New(sha256.New, []byte(a.Token))
	mac.Write([]byte(message))
	return hex.EncodeToString(mac.Sum(nil))
}

// equalSecrets compares in constant time.
func equalSecrets(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

// writeAccessFile tells other runs of ccs where this server is. The returned function removes the file again.
// The server works without the file, so a data dir that cannot be written is no error.
func (a Access) writeAccessFile(home claude.Home) (remove func()) {
	path := home.Path(accessFile)
	content, err := a.save(home)
	if err != nil {
		slog.Debug("web server is not announced in the data dir", "error", err)
		return func() {}
	}
	return func() {
		// A later server may have replaced the file with its own.
		if current, _ := disk.ReadSmall(path, maxAccessFileSize); bytes.Equal(current, content) {
			_ = os.Remove(path)
		}
	}
}

// save writes the access file, and returns what it wrote.
func (a Access) save(home claude.Home) ([]byte, error) {
	if !disk.IsDir(home.Dir) || disk.OwnedByOther(home.Dir) {
		return nil, errors.New("the data dir is missing, or is another user's")
	}
	content, err := disk.EncodeJSON(a)
	if err != nil {
		return nil, err
	}
	path := home.Path(accessFile)
	if err := disk.MkdirIgnored(disk.OS{}, filepath.Dir(path)); err != nil {
		return nil, err
	}
	return content, disk.WriteFile(disk.OS{}, path, content)
}

// Running finds a server on this data dir. The server has to prove itself, since its port may be another program's by now.
func Running(ctx context.Context, home claude.Home) (access Access, ok bool) {
	if err := disk.ReadJSON(home.Path(accessFile), accessFileVersion, &access); err != nil {
		return access, false
	}
	challenge := rand.Text()
	answer, err := access.askForProof(ctx, challenge)
	if err != nil {
		slog.Debug("the announced web server does not answer", "port", access.Port, "pid", access.PID)
		return access, false
	}
	return access, equalSecrets(answer, access.proof(challenge, home.Dir))
}

// askForProof sends a challenge to whatever listens on the port, and returns the start of its answer.
func (a Access) askForProof(ctx context.Context, challenge string) (string, error) {
	const maxAnswerSize = 256
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+a.host()+"/proof?of="+challenge, nil)
	if err != nil {
		return "", err
	}
	client := http.Client{
		Timeout:       time.Second,
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerSize))
	return string(answer), err
}
