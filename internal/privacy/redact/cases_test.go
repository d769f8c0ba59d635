package redact

import (
	"math/rand/v2"
	"strings"
)

const (
	digits   = "0123456789"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters  = capitals + "abcdefghijklmnopqrstuvwxyz"
	alnum    = letters + digits
	hex      = digits + "abcdef"
)

// made builds a token's body at run time, so that no file holds what a secret scanner would flag.
func made(length int, alphabet string) string { return madeFrom(1, length, alphabet) }

func madeFrom(seed uint64, length int, alphabet string) string {
	dice := rand.New(rand.NewPCG(seed, uint64(length)))
	body := make([]byte, length)
	for i := range body {
		body[i] = alphabet[dice.IntN(len(alphabet))]
	}
	return string(body)
}

// A leak is a text with § where its secret stands.
type leak struct{ form, secret string }

func (l leak) with(secret string) string { return strings.ReplaceAll(l.form, "§", secret) }

func armour(edge, kind string) string { return "-----" + edge + " " + kind + "PRIVATE KEY-----" }

func keyBody(lineBreak string) string {
	const base64 = alnum + "+/"
	return madeFrom(1, 64, base64) + lineBreak + madeFrom(2, 64, base64) + lineBreak + "Zm9vZg=="
}

func leaks() []leak {
	random := made(24, alnum)
	return []leak{
		// Tokens.
		{"remote: ghp_§ was refused", made(36, alnum)},
		{`"log":"line\nghs_§"`, made(36, alnum)},
		{"github_pat_§", made(22, alnum) + "_" + made(59, alnum)},
		{"using glpat-§", made(20, alnum)},
		{"id AKIA§.", made(16, capitals)},
		{"the key sk-ant-§", "api03-" + made(93, alnum) + "AA"},
		{"Incorrect API key provided: sk-§", made(48, alnum)},
		{"(sk-proj-§)", made(80, alnum+"-_")},
		{"xoxb-§", made(12, digits) + "-" + random},
		{"POST https://hooks.slack.com/services/§", "T0/B0/" + random},
		{"sk_live_§", random},
		{"AIza§", made(35, alnum)},
		{"ya29.§", made(60, alnum)},
		{"npm_§", made(36, alnum)},
		{"pypi-AgE§", made(70, alnum)},
		{"hf_§", made(34, letters)},
		{"dop_v1_§", made(64, hex)},
		{"got §.", "eyJ" + made(30, alnum) + ".eyJ" + made(40, alnum) + "." + made(43, alnum+"-_")},

		// Assignments.
		{"DB_PASSWORD=§", "swordfish"},
		{"POSTGRES_PASSWORD=§ docker compose up", "password"},
		{"export PGPASSWORD='§'; psql", "two words"},
		{`API_KEY="§" make`, `a\"b`},
		{"API_KEY=§", made(32, hex)},
		{"API_KEY=§", "123e4567-e89b-12d3-a456-426614174000"},
		{"AWS_SECRET_ACCESS_KEY=§", "/K7" + made(37, alnum+"/+")},
		{"aws_secret_access_key = §", made(40, alnum+"/+")},
		{"MYSQL_PWD=§ mysql", "p@ss;w,rd&(x"},
		{"//example.com/:_password=§", "hunter2"},
		{"DB_PASS=§&&make", "hunter2"},
		{"STRIPE_KEY=§", "abcdef"},
		{"SECRET_KEY_BASE=§", made(64, hex)},
		{"TOKEN_PROD=§", random},
		{`"Env": ["A=b", "DB_PASSWORD=§", "C=d"]`, "hunter2"},
		{"Server=db;User Id=sa;Password=§;Encrypt=true", "Pa55!word"},
		{"host=db password=§ user=app", "swordfish"},
		{"//registry.example.com/:_authToken=§", random},
		{"java -Ddb.password=§ -jar app.jar", "hunter2"},
		{`$env:API_TOKEN = "§"`, "abc"},
		{`os.environ["API_TOKEN"] = "§"`, "abc"},
		{`password := "§"`, "swordfish"},
		{`connect(password='§', port=1)`, "swordfish"},
		{"'secret' => '§',", "swordfish"},
		{`PASSWORD="§`, "cut off here"},
		{"PASSWORD=§", "$2b$12$" + random},

		// Fields.
		{`{"client_secret": "§", "id": 7}`, "swordfish"},
		{`{"token":"§"}`, "abc"},
		{`{"password":§}`, "12345678"},
		{`{'apiKey': '§'}`, "abc"},
		{`"body": "{\"password\":\"§\",\"a\":1}"`, `x\\\"y`},
		{`"{\\\"password\\\": \\\"§\\\"}"`, "swordfish"},
		{"db:\n  password: §\n  port: 1", "swordfish"},
		{"db:\r\n  token: § # ours\r\n", "abc"},
		{"  password: §\n", "correct horse battery"},
		{"  password: |\n    §\n  port: 1", "one\n    two"},
		{"    client-key-data: §", made(300, alnum) + "=="},
		{"Your new password: § (keep it)", "hunter2"},
		{"logged in with token: § today", random},
		{"{User:app Password:§ Port:1}", "hunter2"},

		// Markup, and names that stand apart from their values.
		{"<server><password>§</password></server>", "two words"},
		{`<wsse:Password Type="text">§</wsse:Password>`, "hunter2"},
		{"<apiKey>\n  §\n</apiKey>", random},
		{"<password><![CDATA[§]]></password>", "a<b"},
		{`<user name="me" password="§"/>`, "swordfish"},
		{`<add key="ClearTextPassword" value="§" />`, "swordfish"},
		{`<property name="db.password" value="§"/>`, "swordfish"},
		{"<name>db.password</name>\n<value>§</value>", "swordfish"},
		{"env:\n- name: X_TOKEN\n  value: §\n- name: MODE\n  value: fast", "swordfish"},
		{"- name: \"DB_PASSWORD\"\r\n  value: '§'", "two words"},
		{`[{"name":"API_KEY","value":"§"}]`, "swordfish"},
		{"{\n  \"Name\": \"API_KEY\",\n  \"Value\": \"§\"\n}", "swordfish"},

		// HTTP.
		{"Authorization: Bearer §", made(30, alnum)},
		{"> authorization: token §\r\n", "abc"},
		{`curl -H "Authorization: Basic §" x`, "YTpi"},
		{`{"Authorization": "Bearer §"}`, "abc"},
		{"map[Authorization:[Bearer § ]]", "abc"},
		{"Proxy-Authorization: Digest §\nHost: x", `username="a", response="b"`},
		{"Authorization: §", random},
		{"sent Bearer § upstream", random},
		{"sent Basic § upstream", "YWRtaW46aHVudGVyMg=="},
		{"curl -H 'Cookie: §' x", "a=1; sid=abc"},
		{"< Set-Cookie: §\n", "sid=abc; Path=/; HttpOnly"},
		{"curl -H 'X-Api-Key: §' x", random},
		{"curl -H 'PRIVATE-TOKEN: §' x", "abcdefgh"},
		{"postgres://app:§@db/app", "swordfish"},
		{"redis://:§@cache:6379", "p@ss"},
		{"amqp://app:§@mq/", "ab/cd"},
		{"https://§@example.com/a.git", made(40, hex)},
		{"app:§@tcp(db:3306)/app", "swordfish"},
		{"GET /a?access_token=§&page=2", "abc"},
		{"https://example.com/a?b=1&sig=§&c=2", made(64, hex)},
		{"https://example.com/a?X-Amz-Signature=§", made(64, hex)},

		// Command lines.
		{"login --password § --user me", "swordfish"},
		{"login --password '§'", "two words"},
		{"login --token=§ now", "abc"},
		{"login -api-key §", "abc123"},
		{"mysql -u root -p§ shop", "swordfish"},
		{"mysqldump -h db \\\n  -p'§' shop", "two words"},
		{"curl -s -u me:§ https://example.com", "swordfish"},
		{"curl --user='me:§' https://example.com", "two words"},
		{"sshpass -p § ssh -p 2222 host", "swordfish"},
		{"docker login -u me -p § example.com", "swordfish"},
		{"redis-cli -h cache -a § ping", "swordfish"},
		{"set -gx API_TOKEN §", "swordfish"},
		{"aws configure set aws_secret_access_key §", made(40, alnum)},
		{"machine example.com login me password §", "swordfish"},

		// Private keys.
		{armour("BEGIN", "") + "\n§\n" + armour("END", "") + "\n", keyBody("\n")},
		{armour("BEGIN", "RSA ") + "\r\n§\r\n" + armour("END", "RSA "), "Proc-Type: 4,ENCRYPTED\r\n\r\n" + keyBody("\r\n")},
		{`{"pem": "` + armour("BEGIN", "") + `\n§\n` + armour("END", "") + `\n"}`, keyBody(`\n`)},
		{armour("BEGIN", "EC ") + " § " + armour("END", "EC "), keyBody(" ")},
		{"web | " + armour("BEGIN", "") + "\n§ " + armour("END", ""), "web | " + keyBody("\nweb | ") + "\nweb |"},
		{armour("BEGIN", "OPENSSH ") + "\n§\nerror: it broke", keyBody("\n")},
		{armour("BEGIN", "") + "\n§\nerror: it broke", "web | " + madeFrom(1, 64, alnum) + "\nweb | " + madeFrom(2, 64, alnum)},
		{"[12 bytes omitted]\n§\n" + armour("END", "OPENSSH ") + "\nerror", "x9Q\n" + keyBody("\n")},
		{"web | §\nweb | " + armour("END", ""), keyBody("\nweb | ")},
		{"… § " + armour("END", ""), keyBody(" ")},
		{`… §\n` + armour("END", "") + `\n"`, keyBody(`\n`)},
		{"Private-Lines: 3\n§\nPrivate-MAC: x", keyBody("\n")},
	}
}

// harmless is text that must come through unchanged.
func harmless() []string {
	const otherSeed = 7 // a hash that is the same as one of the secrets would rightly be masked beside it
	return []string{
		// Hashes and paths.
		"at commit " + madeFrom(otherSeed, 40, hex),
		"image@sha256:" + madeFrom(otherSeed, 64, hex),
		"docker://alpine:edge@sha256:" + madeFrom(otherSeed, 64, hex),
		"request 123e4567-e89b-12d3-a456-426614174000 failed",
		"cache key: " + madeFrom(otherSeed, 40, hex),
		"key=" + madeFrom(otherSeed, 40, hex),
		"golang.org/x/text v0.3.0 h1:" + madeFrom(otherSeed, 43, alnum) + "=",
		"PWD=/x OLDPWD=/y",
		"SSH_AUTH_SOCK=/tmp/ssh-" + madeFrom(otherSeed, 12, alnum) + "/agent.1",
		"GOOGLE_APPLICATION_CREDENTIALS=/home/me/key.json",
		"PASSWORD_FILE=secrets.txt TOKEN_URL=https://example.com/token",
		`SSH_KEY=~/.ssh/id_ed25519 TLS_KEY=C:\keys\a.pem`,
		"src/task-management-dashboard-component.ts sk-learn-is-not-a-key-at-all",
		"npm_config_registry hf_hub_download ASIAN_MARKETS_AND_OTHER_PLACES",

		// References.
		`TOKEN=$TOKEN PASSWORD="${DB_PASSWORD}" SECRET=$(cat f) API_KEY=%API_KEY% TOKEN=` + "`cat f`",
		"token: ${{ secrets.GITHUB_TOKEN }}",
		`curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" https://me:$PASS@example.com`,
		"API_KEY=<your-key> PASSWORD=**** TOKEN= make",
		"echo ${TOKEN:-none} ${TOKEN:?missing}",

		"<password>${env.DB_PASSWORD}</password> <password></password> <token>identifier</token>",
		"usage: login <user> <password> [host]",
		"- name: X_TOKEN\n  valueFrom:\n    secretKeyRef:\n- name: MODE\n  value: fast",
		"- name: TOKEN_FILE\n  value: token.txt\n- name: API_KEY\n  value: $(OTHER)",

		// Messages.
		"unexpected token: foo",
		"SyntaxError: Unexpected token: '}'",
		"error: unexpected token: 'identifier'",
		"bash: syntax error near unexpected token `)'",
		"token.go:12:3: undefined: x",
		"auth/token.py:12: error: bad",
		"secret:12:some text",
		"KeyError: 'name'",
		"KeyError: 'API_KEY'",
		"Password:",
		"Password: \nsu: Authentication failure",
		"Password: su: Authentication failure",
		"Enter password: ERROR 1045 (28000): Access denied (using password: YES)",
		"[sudo] password for me: Sorry, try again.",
		"passwd: password updated successfully",
		"bash: GITHUB_TOKEN: unbound variable",
		"cat: /etc/passwd: Permission denied",
		"failed to read password: EOF",
		"failed to fetch oauth token: unexpected status: 401",
		"invalid API key: check your settings",
		"  GITHUB_TOKEN: not set",
		"--- PASS: TestBase64Of3DES2 (0.00s)",
		"PASS=12 FAIL=0",
		"WWW-Authenticate: Bearer realm=\"x\"",
		"missing Bearer token; Basic authentication is off",
		"error: --password is required",
		"please set GITHUB_TOKEN and try again",
		"you must set API_TOKEN before running this",
		"Load key: invalid format, no " + armour("BEGIN", "") + " line found",

		// Settings and code.
		"max_tokens=100 token_count=5 tokenizer=bert keyboard=us author=me",
		`{"max_tokens": 100, "token_type": "bearer", "key": "name", "password": null, "secret": ""}`,
		"use_auth_token=True pad_token='[PAD]' primary_key=id",
		"token = lexer.next()",
		"token = next_token",
		"self.password = password",
		"def role(self, token=None):",
		"password = base64.b16encode(raw[8:])",
		"SYS_ADD_KEY = 248\nSO_COOKIE = 0x39\nLENGTH_KEY = 'content-length'",
		"arn:aws:secretsmanager:eu-west-1:1:secret:A4BNetworkProfile-x1Y2z3",
		"token := p.peek()",
		"if token == other || password != again {",
		`password = input("Password: ")`,
		`read -s -p "Password: " reply`,
		`url = "a?token=" + token + "&b"`,
		`api_key = os.environ["API_KEY"]`,
		`Client(api_key=os.getenv("KEY"), password=password, token=self.token)`,
		"    password: String,",
		"    password: str",
		"    Password: cfg.Password,",
		"def login(password: str, token: Optional[str] = None):",
		"token::Kind::Comma => next(),",
		"    fetch(url, { credentials: 'include' })",
		"  id-token: write",

		// Command lines and URLs.
		"mysql -u root -p shop",
		"mkdir -p a/b && ssh -p 2222 host && sort -u a:b",
		"mysql shop; mkdir -pv x",
		"docker run -p3306:3306 mysql",
		"docker login --password-stdin -u me",
		"docker build --secret id=npm,src=.npmrc .",
		"psql --no-password shop",
		"  --token string   the token\n  --password PASSWORD\n  --api-key=API_KEY\n  --token <TOKEN>",
		"curl -u me https://example.com:8443/a@b",
		"ssh://git@example.com:22/a.git git@example.com:a/b.git",
		"https://example.com/search?key=name&code=404",
		"-----BEGIN CERTIFICATE-----\n" + madeFrom(otherSeed, 64, alnum) + "\n" +
			madeFrom(otherSeed+1, 64, alnum) + "\n-----END CERTIFICATE-----",
	}
}
