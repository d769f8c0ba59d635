package redact

import "strings"

// secrecy is how strongly a name suggests that its value is a secret.
type secrecy int

const (
	plain    secrecy = iota
	possible         // `key`: only if the value looks random, and is no hash
	probable         // `TOKEN_PROD`: only if the value looks random
	terse            // `pass`, `pwd`: also a count or a directory, so only if the value looks like a password
	likely           // `token`, `secret`: also ordinary words of error messages
	certain          // `password`, `API_KEY`, `client_secret`
)

// Words that settle what the secret-sounding word next to them means.
const (
	secretKeyKinds = " api secret private priv access auth signing encryption master license session" +
		" client account app application subscription deploy shared preshared admin service hmac jwt "
	plainKeyKinds = " public pub publishable primary foreign cache sort partition hash range row object" +
		" gpg pgp host idempotency routing map lookup unique meta ctrl shift alt "
	plainTokenKinds = " next page continuation cancellation cancel current cur prev previous last first" +
		" start end stop eos bos pad unk sep cls mask special unexpected expected per max min "
	plainPassKinds = " first second single multi render compiler proxy tests test num total must "
	passOwners     = " db pg sql mysql redis admin root user bind store key deststore srcstore destkey srckey" +
		" require smtp mail ftp proxy wifi "
	switches    = " no ask has is use with without show require skip need needs prompt existing "
	descriptors = " file files path dir directory url uri endpoint id ids name names type kind length len" +
		" size count limit usage stdin env var command cmd helper provider store sock socket ref" +
		" arn expiry expires expiration ttl timeout version method mode policy prompt header field hash sha" +
		" digest fingerprint format index error required enabled at "
)

// SecretName reports whether a variable, field, header or flag of this name holds a secret.
func SecretName(name string) bool { return secrecyOf(name) >= likely }

func secrecyOf(name string) secrecy {
	// Of `token.go` or `db.password`, the end counts; `api.key` needs both parts.
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && !strings.EqualFold(name[dot+1:], "key") {
		name = name[dot+1:]
	}
	if !soundsSecret(name) {
		return plain
	}
	words := splitWords(name)
	if len(words) == 0 || len(words) > 1 && listed(words[0], switches) {
		return plain
	}
	last := len(words) - 1
	level := secrecyOfEnd(words, name)
	if level != plain || listed(words[last], descriptors) {
		return level
	}
	for end := last; end > 0; end-- {
		if inner := secrecyOfEnd(words[:end], ""); inner == certain || inner == likely && !some(name, isLower) {
			return probable
		}
	}
	return plain
}

// allows reports whether a value is fit to be a secret under a name of this level.
func (level secrecy) allows(value string) bool {
	switch level {
	case plain:
		return false
	case possible:
		return isOpaque(value) || looksStrong(value) && some(value, isUpper) && !strings.ContainsAny(value, " .=")
	case terse:
		return isOpaque(value) || looksLikePassword(value)
	case probable:
		return possible.allows(value) || len(value) >= 32 && all(value, isHex)
	}
	return true
}

// soundsSecret cheaply rules out nearly every name, before any is split into words.
func soundsSecret(name string) bool {
	for i := 0; i+2 <= len(name); i++ {
		var stems []string
		switch name[i] | 0x20 {
		case 'a':
			stems = []string{"auth"}
		case 'c':
			stems = []string{"cred", "cookie"}
		case 'k':
			stems = []string{"key"}
		case 'p':
			stems = []string{"pass", "pw", "psk", "pat"}
		case 's':
			stems = []string{"secret"}
		case 't':
			stems = []string{"token"}
		}
		for _, stem := range stems {
			if name[i+1]|0x20 == stem[1] && len(name)-i >= len(stem) && strings.EqualFold(name[i:i+len(stem)], stem) {
				return true
			}
		}
	}
	return false
}

// secrecyOfEnd judges a name by its last word, and the one before.
func secrecyOfEnd(words []string, name string) secrecy {
	word := words[len(words)-1]
	before := ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	ends := func(suffix string) bool { return strings.HasSuffix(word, suffix) }
	switch {
	case word == "nopasswd", word == "token" && listed(before, plainTokenKinds):
		return plain
	case ends("password"), ends("passwd"), ends("passphrase"), word == "sshpass":
		return certain
	case ends("token"), ends("secret"):
		if before == "" && (word == "token" || word == "secret") {
			return likely
		}
		return certain
	case ends("key"):
		return secrecyOfKey(strings.TrimSuffix(word, "key"), before, name)
	case listed(word, " pass pwd pw pat "):
		return secrecyOfPass(before)
	case ends("pass") && listed(strings.TrimSuffix(word, "pass"), passOwners),
		ends("pwd") && listed(strings.TrimSuffix(word, "pwd"), passOwners),
		ends("pw") && listed(strings.TrimSuffix(word, "pw"), passOwners),
		listed(word, " passcode masterauth "):
		return certain
	case listed(word, " auth authorization credential credentials creds cookie psk "):
		return likely
	}
	return plain
}

func secrecyOfPass(before string) secrecy {
	switch {
	case listed(before, plainPassKinds):
		return possible
	case before == "", before == "old":
		return terse
	}
	return likely
}

func secrecyOfKey(glued, before, name string) secrecy {
	switch {
	case listed(glued, secretKeyKinds), glued == "" && listed(before, secretKeyKinds):
		return certain
	case glued != "", listed(before, plainKeyKinds):
		return plain
	case before != "" && name != "" && !some(name, isLower): // STRIPE_KEY
		return likely
	}
	return possible
}

// splitWords splits snake_case, kebab-case and camelCase into small-letter words, without their numbers.
func splitWords(name string) (words []string) {
	for at := 0; at < len(name); {
		if !isLetter(name[at]) {
			at++
			continue
		}
		end := skip(name, at, isUpper)
		if end-at > 1 && isLower(byteAt(name, end)) {
			end-- // the K of APIKey
		} else {
			end = skip(name, end, isLower)
		}
		words = append(words, strings.ToLower(name[at:end]))
		at = end
	}
	return words
}
