package sessions

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// isHash reports whether a word in lower case can be a commit's hash. A shorter one is too often a word or a number.
func isHash(word string) bool {
	const shortest, longest = 7, 64
	return len(word) >= shortest && len(word) <= longest && strings.Trim(word, "0123456789abcdef") == ""
}

// ParsePullRequestURL reads the address of a pull request, or of any page of it. The result's URL is safe to link to.
func ParsePullRequestURL(address string) (pull PullRequest, ok bool) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Host == "" {
		return pull, false
	}
	for _, marker := range [...]string{"/pull/", "/-/merge_requests/", "/pull-requests/", "/pulls/"} {
		repository, rest, _ := strings.Cut(parsed.EscapedPath(), marker)
		digits, _, _ := strings.Cut(rest, "/")
		if number := pullNumber(digits); number > 0 {
			plain := parsed.Scheme + "://" + parsed.Host + repository + marker + digits
			return PullRequest{Number: number, URL: plain, Repository: strings.TrimPrefix(repository, "/")}, true
		}
	}
	return pull, false
}

// pullNumber is 0 for anything but a number.
func pullNumber(digits string) int64 {
	number, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return 0
	}
	return int64(number)
}

// ShippedRef names a commit or a pull request.
type ShippedRef struct {
	hash   string
	number int64
	// repository is empty if any will do.
	repository string
}

// ParseShippedRef reads "pr:186", "#186", "owner/name#186", a pull request's URL or a commit's hash.
func ParseShippedRef(typed string) (ref ShippedRef, ok bool) {
	typed = strings.ToLower(strings.TrimSpace(typed))
	if isHash(typed) {
		return ShippedRef{hash: typed}, true
	}
	if !strings.Contains(typed, "://") && strings.Contains(typed, "/pull/") {
		typed = "https://" + typed
	}
	if pull, isURL := ParsePullRequestURL(typed); isURL {
		return ShippedRef{number: pull.Number, repository: pull.Repository}, true
	}
	if digits, found := strings.CutPrefix(typed, "pr:"); found {
		typed = "#" + strings.TrimLeft(digits, " #")
	}
	repository, digits, _ := strings.Cut(typed, "#")
	ref = ShippedRef{number: pullNumber(digits), repository: strings.TrimSpace(strings.TrimPrefix(repository+" ", "pr "))}
	return ref, ref.number > 0
}

// Shipment is a session, and the commit or the pull request of it that a ShippedRef names. The other one is nil.
type Shipment struct {
	Session     *Session
	Commit      *Commit
	PullRequest *PullRequest
}

// Find lists the sessions that shipped what the ref names. The one that made it comes before its forks,
// and before those that only worked on it.
func (r ShippedRef) Find(list []*Session) (found []Shipment) {
	for _, s := range list {
		shipped := &s.Facts.Shipped
		if i := slices.IndexFunc(shipped.Commits, r.namesCommit); i >= 0 {
			found = append(found, Shipment{Session: s, Commit: &shipped.Commits[i]})
		} else if i := slices.IndexFunc(shipped.PullRequests, r.namesPullRequest); i >= 0 {
			found = append(found, Shipment{Session: s, PullRequest: &shipped.PullRequests[i]})
		}
	}
	// Where forks do not say that they are, the original is most often the one that was left first.
	slices.SortStableFunc(found, func(a, b Shipment) int {
		return cmp.Or(a.rank()-b.rank(), a.forkRank()-b.forkRank(), a.Session.LastActiveAt.Compare(b.Session.LastActiveAt))
	})
	return found
}

// Makers is Find without the sessions that yield to an earlier one: its forks, and those that worked on a pull request that it opened.
func (r ShippedRef) Makers(list []*Session) (makers []*Session) {
	var kept []Shipment
	for _, shipment := range r.Find(list) {
		if !slices.ContainsFunc(kept, shipment.yieldsTo) {
			kept = append(kept, shipment)
			makers = append(makers, shipment.Session)
		}
	}
	return makers
}

func (r ShippedRef) namesCommit(c Commit) bool {
	return r.hash != "" && c.Hash != "" && (strings.HasPrefix(c.Hash, r.hash) || strings.HasPrefix(r.hash, c.Hash))
}

func (r ShippedRef) namesPullRequest(p PullRequest) bool {
	return p.Number == r.number && (r.repository == "" || strings.EqualFold(p.Repository, r.repository))
}

// The ranks of a shipment, best first.
const (
	madeIt = iota
	workedOnIt
	inheritedIt
)

func (s Shipment) rank() int {
	switch {
	case s.Commit != nil && s.Commit.Inherited, s.PullRequest != nil && s.PullRequest.Inherited:
		return inheritedIt
	case s.Commit != nil || s.PullRequest.Opened:
		return madeIt
	}
	return workedOnIt
}

func (s Shipment) forkRank() int {
	if s.Session.Facts.Shipped.Forked {
		return 1
	}
	return 0
}

func (s Shipment) yieldsTo(earlier Shipment) bool {
	root := s.Session.Facts.Root
	isFork := root != 0 && root == earlier.Session.Facts.Root
	if s.Commit != nil {
		return isFork && s.Commit.Hash == earlier.Commit.Hash
	}
	isSame := strings.EqualFold(s.PullRequest.Repository, earlier.PullRequest.Repository)
	return isSame && (isFork || earlier.rank() == madeIt && s.rank() != madeIt)
}

func (s Shipment) String() string {
	if s.Commit != nil {
		return s.Commit.String()
	}
	return s.PullRequest.String()
}
