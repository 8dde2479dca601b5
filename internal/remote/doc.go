// Package remote shares the archive and the notes between machines, through a folder or an rclone remote.
//
// The remote holds the archive's packs, and heads that say which packs make a session. No file on it is
// ever given other content, so machines need no lock between them, and an interrupted sync leaves nothing wrong.
//
// The package uses these words:
//
//   - Local is what this machine has. Remote is what the shared folder has, or what came from it.
//   - A head is a file on the remote with one version of a session: its manifest and its notes.
//     Its ancestors are the earlier heads whose lines it includes.
//   - An arrival is a head that has been fetched, and is yet to be merged into the local archive.
//   - A fork is a new session. It takes an arrival if the session was continued differently on two machines.
//   - The state is what this machine remembers of each session from its last sync with a remote.
//   - A fingerprint is a hash of all that is shared of a local session. When it changes, the session is sent.
//   - A purge file tells other machines that a session was erased on purpose, and which turns it had.
//   - A record of a scrub lets every machine recognise a text that must not be on the remote. It does not hold the text.
package remote
