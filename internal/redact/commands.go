package redact

import "strings"

// command says where a program takes a password, other than after an option whose name says so.
type command struct {
	programs string
	// verb, if set, has to come before the option.
	verb string
	// options are followed by the password, as the next argument or joined to them. If joinedOnly is set, only the latter.
	options    wordList
	joinedOnly bool
	// after is the sign between a user's name and the password, if both are in one argument.
	after string
	// position is the place of the password among the arguments that follow the verb and are no options, from 1.
	position int
}

var commands = [...]command{
	{programs: "mysql mariadb", options: "-p", joinedOnly: true},
	{programs: "sshpass mongo", options: "-p"},
	{programs: "docker podman buildah helm skopeo oras nerdctl", verb: "login", options: "-p"},
	{programs: "login", options: "-p"},
	{programs: "twine", verb: "upload", options: "-p"},
	{programs: "redis-cli valkey-cli", options: "-a"},
	{programs: "curl", options: "-u -su -sSu -U --user --proxy-user", after: ":"},
	{programs: "curl", options: "-b", after: "="},
	{programs: "http https", options: "-a --auth", after: ":"},
	{programs: "smbclient rpcclient", options: "-U --user", after: "%"},
	{programs: "lftp", options: "-u", after: ","},
	{programs: "sqlcmd bcp ipmitool zip unzip", options: "-P"},
	{programs: "mosquitto_pub mosquitto_sub", options: "-P"}, //nolint:misspell // That is its name.
	{programs: "nuget", options: "-k"},
	{programs: "cargo", verb: "login", position: 1},
	{programs: "snmp-server", verb: "community", position: 1},
	{programs: "7za 7z unrar", options: "-p", joinedOnly: true},
	{programs: "ldap", options: "-w"},
	{programs: "security", verb: "add-generic-password", options: "-w"},
	{programs: "security", verb: "unlock-keychain", options: "-p"},
	{programs: "openssl", options: "-k -K"},
	{programs: "openssl", options: "-pass -passin -passout -password", after: "pass:"},
	{programs: "ssh-keygen", options: "-N -P"},
	{programs: "cqlsh", options: "-p"},
	{programs: "htpasswd", verb: "-b", position: 3},
	{programs: "htpasswd", verb: "-cb", position: 3},
	{programs: "htpasswd", verb: "-bc", position: 3},
	{programs: "htpasswd", verb: "-nb", position: 2},
	{programs: "rabbitmqctl", verb: "add_user", position: 2},
	{programs: "rabbitmqctl", verb: "change_password", position: 2},
	{programs: "vault", verb: "login", position: 1},
	{programs: "ConvertTo-SecureString", position: 1},
	{programs: "net", verb: "user", position: 2},
	{programs: "sqlplus", position: 1, after: "/"},
}

// commandHints are the programs' names. A name stands for all that start with it, such as mysqldump for mysql.
func commandHints() (names []string) {
	for _, c := range commands {
		for program := range strings.FieldsSeq(c.programs) {
			// A short or common name needs the blank after it.
			if len(program) < 3 || wordList("http https login security zip net").has(program) {
				program += " "
			}
			names = append(names, program)
		}
	}
	return names
}

func readCommand(s *scanner, start, end int) {
	programEnd := s.skip(end-1, isURLSafe)
	if !s.startsWord(start) || !isBlank(s.at(programEnd)) {
		return
	}
	s.skipTo(programEnd)
	const needNoOption wordList = "sqlplus rabbitmqctl vault net cargo snmp-server"
	if !strings.Contains(s.ahead(programEnd, 400), " -") && !needNoOption.has(s.text[start:programEnd]) {
		return
	}
	arguments := s.argumentsAt(programEnd)
	for _, c := range commands {
		if wordList(c.programs).has(strings.TrimSpace(s.text[start:end])) {
			c.read(s, arguments)
		}
	}
}

// argumentsAt splits a command line, which may go on over several lines.
func (s *scanner) argumentsAt(at int) (arguments []literal) {
	const most = 20
	for len(arguments) < most {
		at = s.skip(at, isBlank)
		if lineStart, found := s.nextLine(at + 1); found && s.at(at) == '\\' {
			at = s.skip(lineStart, isBlank)
		}
		argument := s.valueAt(at, "")
		if argument.next <= at || !argument.quoted && isOneOf(s.at(at), "|&;") {
			break
		}
		argument.isText = true
		arguments = append(arguments, argument)
		at = argument.next
	}
	return arguments
}

func (c command) read(s *scanner, arguments []literal) {
	sawVerb := c.verb == ""
	position := 0
	for i, argument := range arguments {
		text := argument.text
		switch {
		case !sawVerb:
			sawVerb = text == c.verb
		case !strings.HasPrefix(text, "-"):
			position++
			if position == c.position && (argument.quoted || isUnusual(text)) {
				c.try(s, argument)
			}
			if text == "ssh" || text == "scp" {
				return // Its -p is not sshpass's.
			}
		case c.options.has(text) && i+1 < len(arguments) && (!c.joinedOnly || isQuote(s.at(argument.next))):
			c.try(s, arguments[i+1])
		case len(text) > 2 && c.options.has(text[:2]) && (c.joinedOnly || !all(text[1:], isLower)):
			c.try(s, s.valueAt(argument.start+2, ""))
		default:
			if option, _, found := strings.Cut(text, "="); found && c.options.has(option) {
				c.try(s, argument.from(len(option)+1))
			}
		}
	}
}

func (c command) try(s *scanner, value literal) {
	value.isText = true
	if c.after != "" {
		before, password, found := strings.Cut(value.text, c.after)
		if !found {
			return
		}
		value = value.from(len(before) + len(c.after))
		if c.after == "/" {
			value.text, _, _ = strings.Cut(password, "@")
		}
	}
	isPort := all(value.text, func(c byte) bool { return isDigit(c) || c == ':' }) && strings.Contains(value.text, ":")
	if !isPort && !strings.HasPrefix(value.text, "-") {
		s.try(meaning{ifLiteral, kindPassword}, value)
	}
}

// readPiped reads the password that echo hands to a program which takes one on its standard input.
func readPiped(s *scanner, _, end int) {
	at, _ := s.after(end, "-n ", "-e ")
	value := s.valueAt(at, "")
	pipe := s.skip(value.next, isBlank)
	if s.at(pipe) != '|' {
		return
	}
	receiver, _, _ := strings.Cut(s.ahead(pipe, longestPhrase), "\n")
	if strings.Contains(receiver, "chpasswd") {
		command{after: ":"}.try(s, value)
		return
	}
	for _, sign := range []string{"--password-stdin", "sudo -S", "--with-token", "passwd --stdin", "--passphrase-fd", "secret "} {
		if strings.Contains(receiver, sign) {
			command{}.try(s, value)
		}
	}
}

// readLoginCall reads the password of login("user", "password") and of the like.
func readLoginCall(s *scanner, start, end int) {
	const most = 4
	var arguments []literal
	for at := end; len(arguments) < most; {
		argument := s.valueAt(s.skip(at, isBlank), ",)")
		arguments = append(arguments, argument)
		if s.at(argument.next) != ',' {
			break
		}
		at = argument.next + 1
	}
	// A database's functions take the host, the user, the password, and then more.
	if wordList("PDO( mysqli( _connect(").has(s.text[start:end]) {
		arguments = arguments[:min(len(arguments), 3)]
	}
	if last := arguments[len(arguments)-1]; len(arguments) > 1 && last.quoted && isOneOf(s.at(last.next), ",)") {
		s.try(meaning{ifUnusual, kindPassword}, last)
	}
}

// readHereString reads sudo -S <<< password.
func readHereString(s *scanner, _, end int) { command{}.try(s, s.valueAt(end, "")) }
