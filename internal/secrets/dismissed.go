package secrets

import (
	"fmt"
	"maps"
	"slices"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const (
	// DismissedFile is relative to the data dir.
	DismissedFile = claude.OwnDir + "/dismissed-secrets.json"
	// DismissedVersion is the format of that file that this release writes.
	DismissedVersion = 1
)

type dismissedFile struct {
	Version      int      `json:"version"`
	Fingerprints []string `json:"fingerprints"`
}

// LoadDismissed returns the set of fingerprints that the user has called false alarms.
func LoadDismissed(home claude.Home) (map[string]bool, error) {
	var stored dismissedFile
	err := disk.ReadJSON(home.Path(DismissedFile), DismissedVersion, &stored)
	if err != nil && !disk.IsMissing(err) {
		return nil, fmt.Errorf("%w (it lists the dismissed secrets, and without it they are shown again)", err)
	}
	dismissed := map[string]bool{}
	for _, fingerprint := range stored.Fingerprints {
		dismissed[fingerprint] = true
	}
	return dismissed, nil
}

// StoreDismissed replaces that set. The caller holds the data dir's lock.
func StoreDismissed(fsys disk.FS, home claude.Home, dismissed map[string]bool) error {
	fingerprints := append([]string{}, slices.Sorted(maps.Keys(dismissed))...)
	data, err := disk.EncodeJSON(dismissedFile{Version: DismissedVersion, Fingerprints: fingerprints})
	if err != nil {
		return err
	}
	return disk.WriteFile(fsys, home.Path(DismissedFile), data)
}
