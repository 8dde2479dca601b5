package redact

import (
	"slices"
	"strings"
)

const longestName = 80

// The kinds of secret that are known only by the words around them.
const (
	kindPassword = "password"
	kindSecret   = "secret"
	kindToken    = "token"
	kindKey      = "key"
)

const (
	// secretKeys are the words that make a key a secret one, as in "api key".
	secretKeys wordList = `api secret access private priv signing sign encryption encrypt crypto master license licence auth app account
		admin service client consumer subscription shared session hmac aes jwt deploy server write role webhook functions application
		recovery unseal preshared stripe openai anthropic aws azure google maps gemini sendgrid mailgun twilio supabase datadog`
	// otherKeys are the words that make a key or a token something else.
	otherKeys wordList = `public pub publishable site cache storage primary foreign sort partition row object idempotency lookup query map
		unique index translation message page next continuation cancel cancellation sync max min num total input output design host
		project issue s3 file dedupe group routing`
	// variants may follow the word that matters, as in API_KEY_PROD.
	variants wordList = `prod production dev development staging stage test live local value val base b old new current primary secondary
		backup admin root plain plaintext raw str string hex encoded confirm confirmation default v wo data`
	// attributes show that a name is about a secret and holds none, as in TOKEN_URL.
	attributes wordList = `id ids name names file path dir url uri endpoint type kind length len size count limit hash digest sha
		fingerprint prefix suffix pattern regex label field header ref arn version address env var error policy at expiry user
		username method mode format commit`
)

// readName says what the value of a name such as DB_PASSWORD or apiKey is.
func readName(name string) meaning {
	parts := words(name)
	most := ifLiteral
	for i, word := range slices.Backward(parts) {
		word = strings.ToLower(word)
		before := ""
		if i > 0 {
			before = strings.ToLower(parts[i-1])
		}
		if found := readWord(word, before, !has(name, isLower)); found.level > notSecret {
			return found.atMost(most)
		}
		switch {
		case attributes.has(word):
			return meaning{}
		case isDigit(word[0]), variants.has(word):
		case has(name, isLower):
			most = ifRandom
		default:
			most = ifOpaque
		}
	}
	return meaning{}
}

// readWord is readName for one word of a name, and the word before it.
func readWord(word, before string, isCapitals bool) meaning {
	endsIn := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(word, suffix) })
	}
	switch {
	case endsIn("password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "senha"):
		return meaning{ifLiteral, kindPassword}
	case endsIn("pass", "pwd", "pw"):
		return readPass(word, before, isCapitals)
	case endsIn("secret"):
		if isCapitals || before != "" && secretKeys.has(before) {
			return meaning{ifLiteral, kindSecret}
		}
		return meaning{ifUnusual, kindSecret}
	case endsIn("token", "key"):
		return readKey(word, before, isCapitals)
	}
	switch word {
	case "mnemonic":
		if isCapitals {
			return meaning{ifLiteral, kindSecret}
		}
	case "psk", "requirepass", "masterauth", "passwords":
		return meaning{ifUnusual, kindPassword}
	case "auth", "authorization", "credential", "credentials", "creds", "cred", "pat", "jwt", "bearer", "pepper", "sessionid":
		return meaning{ifOpaque, kindToken}
	case "salt", "secrets", "tokens", "keys":
		return meaning{ifRandom, kindSecret}
	}
	return meaning{}
}

func readPass(word, before string, isCapitals bool) meaning {
	const notPasswords wordList = "by bypass compass surpass oldpwd first second third last render test tests must all one single multi"
	switch {
	case notPasswords.has(word), before != "" && notPasswords.has(before):
		return meaning{}
	case before == "" && word == "pass":
		return meaning{ifUnusual, kindPassword}
	case isCapitals, before != "", word != "pw":
		return meaning{ifLiteral, kindPassword}
	}
	return meaning{ifUnusual, kindPassword}
}

func readKey(word, before string, isCapitals bool) meaning {
	kind := kindKey
	if strings.HasSuffix(word, kindToken) {
		kind = kindToken
	}
	if word != kind {
		before = strings.TrimSuffix(word, kind)
	}
	switch {
	case otherKeys.has(before):
		return meaning{}
	case before == "secret":
		return meaning{ifLiteral, kindSecret}
	case before == "api":
		return meaning{ifOpaque, "API " + kind}
	case kind == kindToken, secretKeys.has(before), isCapitals && before != "":
		return meaning{ifOpaque, kind}
	}
	return meaning{ifRandom, kind}
}
