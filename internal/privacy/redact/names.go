package redact

import "strings"

// secrecy is how strongly a name suggests that its value is a secret.
type secrecy int

const (
	plain       secrecy = iota
	possible            // Under `key`, a value counts if it looks random, and is no hash.
	probable            // Under `TOKEN_PROD`, a value counts if it looks random.
	abbreviated         // `pass` and `pwd` may be a count or a directory, so a value must look like a password.
	likely              // `token` and `secret` are also ordinary words of error messages.
	certain             // `password`, `API_KEY` and `client_secret` leave no doubt.
)

// These words settle what a word such as key, token or pass means beside them.
const (
	// api_key is a secret, and primary_key is not.
	secretKeyKinds = " api secret private priv access auth signing encryption master license session" +
		" client account app application subscription deploy shared preshared admin service hmac jwt "
	plainKeyKinds = " public pub publishable primary foreign cache sort partition hash range row object" +
		" gpg pgp host idempotency routing map lookup unique meta ctrl shift alt "
	// next_token and first_pass are no secrets, and dbpass is one.
	plainTokenKinds = " next page continuation cancellation cancel current cur prev previous last first" +
		" start end stop eos bos pad unk sep cls mask special unexpected expected per max min "
	plainPassKinds = " first second single multi render compiler proxy tests test num total must "
	passOwners     = " db pg sql mysql redis admin root user bind store key deststore srcstore destkey srckey" +
		" require smtp mail ftp proxy wifi "
	// A name that starts with a switch, as no_password does, or ends in a descriptor, as token_file does, is plain.
	switches    = " no ask has is use with without show require skip need needs prompt existing "
	descriptors = " file files path dir directory url uri endpoint id ids name names type kind length len" +
		" size count limit usage stdin env var command cmd helper provider store sock socket ref" +
		" arn expiry expires expiration ttl timeout version method mode policy prompt header field hash sha" +
		" digest fingerprint format index error required enabled at "
)

// SecretName reports whether a variable, field, header or flag of this name holds a secret.
func SecretName(name string) bool { return secrecyOf(name) >= likely }

// secrecyOf judges a name, mostly by its last word.
func secrecyOf(name string) secrecy {
	// Of `token.go` or `db.password`, the end counts; `api.key` needs both parts.
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && !strings.EqualFold(name[dot+1:], "key") {
		name = name[dot+1:]
	}
	if !hasSecretStem(name) {
		return plain
	}
	words := splitWords(name)
	if len(words) == 0 || len(words) > 1 && inList(words[0], switches) {
		return plain
	}
	last := len(words) - 1
	level := secrecyOfEnd(words, name)
	if level != plain || inList(words[last], descriptors) {
		return level
	}
	// A secret's name may have a suffix, as in TOKEN_PROD.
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
	case abbreviated:
		return isOpaque(value) || looksLikePassword(value)
	case probable:
		const minHexLen = 32 // This is a key of 128 bits.
		return possible.allows(value) || len(value) >= minHexLen && all(value, isHex)
	}
	return true
}

// hasSecretStem cheaply rules out nearly every name, before any is split into words.
func hasSecretStem(name string) bool {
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
	case word == "nopasswd", word == "token" && inList(before, plainTokenKinds):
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
	case inList(word, " pass pwd pw pat "): // A PAT is a personal access token.
		return secrecyOfPass(before)
	case ends("pass") && inList(strings.TrimSuffix(word, "pass"), passOwners),
		ends("pwd") && inList(strings.TrimSuffix(word, "pwd"), passOwners),
		ends("pw") && inList(strings.TrimSuffix(word, "pw"), passOwners),
		inList(word, " passcode masterauth "):
		return certain
	case inList(word, " auth authorization credential credentials creds cookie psk "):
		return likely
	}
	return plain
}

func secrecyOfPass(before string) secrecy {
	switch {
	case inList(before, plainPassKinds):
		return possible
	case before == "", before == "old":
		return abbreviated
	}
	return likely
}

// secrecyOfKey judges a name that ends in "key". In apikey, glued is "api"; in api_key, before is.
func secrecyOfKey(glued, before, name string) secrecy {
	switch {
	case inList(glued, secretKeyKinds), glued == "" && inList(before, secretKeyKinds):
		return certain
	case glued != "", inList(before, plainKeyKinds):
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
			end-- // The last capital starts the next word, as in APIKey.
		} else {
			end = skip(name, end, isLower)
		}
		words = append(words, strings.ToLower(name[at:end]))
		at = end
	}
	return words
}
