package sessions

import (
	"cmp"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/text"
)

// ExitStatus says how a shell command ended.
type ExitStatus uint8

// The statuses. A client records none for a command that the user typed.
const (
	ExitUnknown ExitStatus = iota
	ExitSucceeded
	ExitFailed
)

// Await remembers a command until its result comes. It copies the command's texts.
func (s *Shipped) Await(command AwaitedCommand) {
	const mostAwaited = 16 // Some results never come.
	s.Forget(command.CallID)
	for _, field := range []*string{&command.CallID, &command.Command, &command.Branch, &command.Dir} {
		*field = strings.Clone(*field)
	}
	s.Awaited = append(s.Awaited[max(len(s.Awaited)+1-mostAwaited, 0):], command)
}

// Forget stops waiting for a command, and returns it if it was awaited.
func (s *Shipped) Forget(callID string) (command AwaitedCommand, found bool) {
	i := slices.IndexFunc(s.Awaited, func(c AwaitedCommand) bool { return c.CallID == callID })
	if i < 0 {
		return command, false
	}
	command = s.Awaited[i]
	s.Awaited = slices.Delete(s.Awaited, i, i+1)
	return command, true
}

// AddOutcome adds what a command shipped, going by its output and its status.
func (s *Shipped) AddOutcome(command AwaitedCommand, output string, status ExitStatus) {
	script := readShippingScript(command)
	if len(script.commits) == 0 && !script.opensPullRequest {
		return
	}
	lines := strings.Split(text.Printable(strings.ReplaceAll(output, "\r\n", "\n")), "\n")
	result := outcome{script: script, lines: lines, status: status, reports: commitReports(lines)}
	for i, call := range script.commits {
		for _, commit := range result.commitsOf(call, script.commits[i+1:]) {
			commit.Dir = strings.Clone(call.dir)
			commit.Amends = call.amends
			commit.Time = command.Time
			commit.Offset = command.Offset
			commit.Inherited = command.Inherited
			s.addCommit(commit)
		}
	}
	if !script.opensPullRequest {
		return
	}
	for i, line := range lines {
		pull, isURL := ParsePullRequestURL(line)
		if isURL && pull.URL == strings.TrimSpace(line) {
			pull.Opened = i == 0 || !strings.Contains(lines[i-1], "already exists")
			pull.Inherited = command.Inherited
			s.AddPullRequest(pull)
		}
	}
}

// outcome is what came of a script.
type outcome struct {
	script shippingScript
	lines  []string
	status ExitStatus
	// reports are those that no call has claimed yet.
	reports []commitReport
}

// commitReport is the line with which git reports a new commit, such as "[main (root-commit) 1a2b3c4] Subject".
type commitReport struct {
	Commit
	// hasDetails is set if git's next line follows it.
	hasDetails bool
}

func commitReports(lines []string) (reports []commitReport) {
	for i, line := range lines {
		label, subject, _ := strings.Cut(strings.TrimSpace(line)+" ", "] ")
		if !strings.HasPrefix(label, "[") {
			continue
		}
		words := strings.Fields(label[1:])
		if len(words) < 2 || !isHash(words[len(words)-1]) {
			continue
		}
		report := commitReport{Commit: Commit{Hash: strings.Clone(words[len(words)-1]), Subject: subjectOf(subject)}}
		if !slices.Contains(words, "HEAD") { // The words for a detached HEAD depend on the language.
			report.Branch = strings.Clone(words[0])
		}
		report.hasDetails = i+1 < len(lines) && containsAny(lines[i+1], " changed", " Date: ", " Author: ", " Committer: ")
		reports = append(reports, report)
	}
	return reports
}

// commitsOf returns the commits that one call made. In a loop, that can be several. later is the calls that follow it.
func (o *outcome) commitsOf(call commitCall, later []commitCall) (commits []Commit) {
	isLaters := func(report commitReport) bool {
		return slices.ContainsFunc(later, func(other commitCall) bool { return other.subject == report.Subject })
	}
	hasVariable := call.subject == "" || strings.Contains(call.subject, "$")
	i := slices.IndexFunc(o.reports, func(report commitReport) bool { return report.Subject == call.subject })
	if i < 0 && (!call.silent || call.subject == "") { // The shell or a hook may have changed the subject.
		i = slices.IndexFunc(o.reports, func(report commitReport) bool {
			return !isLaters(report) && (hasVariable || report.hasDetails || strings.Contains(report.Subject, call.subject))
		})
	}
	if i < 0 {
		hash := o.hashShownFor(call)
		if !o.succeededUnreported(call, hash != "") {
			return nil
		}
		return []Commit{{Hash: hash, Subject: call.subject, Branch: call.branch}}
	}
	end := i + 1
	if hasVariable && len(later) == 0 {
		end = len(o.reports)
	}
	for _, report := range o.reports[i:end] {
		commits = append(commits, report.Commit)
	}
	o.reports = slices.Delete(o.reports, i, end)
	return commits
}

// succeededUnreported judges a call for which the output has no report from git. isShown says whether a later command showed it.
func (o *outcome) succeededUnreported(call commitCall, isShown bool) bool {
	output := strings.ToLower(strings.Join(o.lines, "\n"))
	refused := containsAny(output, "error", "fatal:", "failed", "abort", "hook", "pre-commit", "no changes added", "nothing added") ||
		strings.Contains(output, "nothing to commit") && !slices.Contains(o.script.otherGit, "status")
	switch {
	case call.conditional:
		return call.silent && isShown && !refused
	case o.status == ExitSucceeded && call.decidesStatus:
		return call.silent || !refused
	case !call.silent:
		return false
	case call.pushFollows && containsAny(output, "failed to push", "no upstream branch", "push destination", "from remote repository"):
		return true
	case isShown && slices.Contains(o.script.otherGit, "log") && !call.amends:
		return true
	}
	return o.status != ExitFailed && !refused
}

// hashShownFor finds a quiet commit's hash in what a later `git log --oneline` or `git rev-parse HEAD` printed.
func (o *outcome) hashShownFor(call commitCall) string {
	printsHash := len(o.script.commits) == 1 && slices.Contains(o.script.otherGit, "rev-parse")
	for _, line := range o.lines {
		hash, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		hasSubject := call.subject != "" && (rest == call.subject || strings.HasSuffix(rest, ") "+call.subject))
		if isHash(hash) && (hasSubject || printsHash && rest == "") {
			return strings.Clone(hash)
		}
	}
	return ""
}

func containsAny(content string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(content, part) })
}

// AddSubagent takes in what was read from a subagent's file, by a read that began with the commands that s awaits.
func (s *Shipped) AddSubagent(file string, read Shipped) {
	s.Awaited = read.Awaited
	for _, commit := range read.Commits {
		commit.File = file
		s.addCommit(commit)
	}
	for _, pull := range read.PullRequests {
		s.AddPullRequest(pull)
	}
}

// addCommit keeps the commits in order of time, and each once, since some clients copy a subagent's messages into the transcript.
func (s *Shipped) addCommit(commit Commit) {
	known := slices.IndexFunc(s.Commits, func(c Commit) bool {
		sameCall := c.Time == commit.Time && c.Subject == commit.Subject && (c.File != commit.File || c.Offset != commit.Offset)
		return c.Hash == commit.Hash && (c.Hash != "" || sameCall)
	})
	if known < 0 {
		s.Commits = append(s.Commits, commit)
	} else if commit.File != "" {
		s.Commits[known] = commit
	}
	slices.SortStableFunc(s.Commits, func(a, b Commit) int { return cmp.Compare(a.Time, b.Time) })
	for i := range s.Commits {
		current := &s.Commits[i]
		current.Replaced = false
		if earlier := amendedBy(current, s.Commits[:i]); earlier != nil {
			earlier.Replaced = true
			current.Subject = cmp.Or(current.Subject, earlier.Subject)
		}
	}
}

// amendedBy finds the commit whose place another took: the latest earlier one in the same checkout and on the same branch.
func amendedBy(commit *Commit, earlier []Commit) *Commit {
	if !commit.Amends {
		return nil
	}
	for i, other := range slices.Backward(earlier) {
		isBelow := anypath.Contains(other.Dir, commit.Dir)
		isAbove := anypath.Contains(commit.Dir, other.Dir)
		sameBranch := other.Branch == commit.Branch || other.Hash == "" && other.Branch == "" || commit.Hash == "" && commit.Branch == ""
		if sameBranch && (other.Dir == commit.Dir || isBelow || isAbove) {
			return &earlier[i]
		}
	}
	return nil
}

// AddPullRequest lists a pull request once, however often it is mentioned.
func (s *Shipped) AddPullRequest(pull PullRequest) {
	i := slices.IndexFunc(s.PullRequests, func(known PullRequest) bool {
		return known.Number == pull.Number && strings.EqualFold(known.Repository, pull.Repository)
	})
	pull.URL = strings.Clone(pull.URL)
	pull.Repository = strings.Clone(pull.Repository)
	if i < 0 {
		s.PullRequests = append(s.PullRequests, pull)
	} else if pull.Opened && pull.URL != "" {
		s.PullRequests[i] = pull
	}
}
