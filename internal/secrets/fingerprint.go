package secrets

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"log/slog"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	// FingerprintLength is the number of hex digits in a fingerprint.
	FingerprintLength = 12
	// KeyFile is relative to the data dir. It has the random key in the fingerprints of values that could be guessed.
	KeyFile = claude.OwnDir + "/fingerprint-key.json"
	// KeyVersion is the format of that file that this release writes.
	KeyVersion = 1
)

// Hash names a value inside a scan and its cache. Dismissals depend on it, so it must never change.
func Hash(value string) string {
	sum := sha256.Sum256([]byte("ccs secret\x00" + value))
	return hex.EncodeToString(sum[:FingerprintLength/2])
}

// fingerprintOf is the name that people get to see. For a random value that is its hash, which is the same on every machine.
// A hash would let anyone test guesses at a password, so that gets one with this data dir's key in it.
func (s *Scan) fingerprintOf(found finding) string {
	if !found.guessable {
		return found.hash
	}
	keyed := hmac.New(sha256.New, []byte(s.key))
	keyed.Write([]byte(found.hash))
	return hex.EncodeToString(keyed.Sum(nil)[:FingerprintLength/2])
}

type keyFile struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
}

// loadKey returns nothing if there is no key yet, or if it is damaged.
func loadKey(home claude.Home) string {
	var stored keyFile
	if disk.ReadJSON(home.Path(KeyFile), KeyVersion, &stored) != nil {
		return ""
	}
	return stored.Key
}

// ensureKey makes the key before the first fingerprint that needs it is shown. If it cannot be stored, it lasts for this scan.
func (s *Scan) ensureKey() {
	if s.key != "" {
		return
	}
	s.key = rand.Text()
	if disk.OwnedByOther(s.home.Dir) {
		return
	}
	data, _ := disk.EncodeJSON(keyFile{Version: KeyVersion, Key: s.key}) // It holds nothing that JSON cannot.
	if err := disk.WriteFile(disk.OS{}, s.home.Path(KeyFile), data); err != nil {
		slog.Debug("the key for fingerprints was not stored", "error", err)
	}
}
