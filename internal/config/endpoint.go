package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
)

// ErrNoProvider is wrapped by every error of [AI.Endpoint].
var ErrNoProvider = errors.New("no AI provider is ready")

// Endpoint is where a request goes, and with which key.
type Endpoint struct {
	Provider      string
	Model         string // empty: the provider's default, if it has one
	BaseURL       string // empty: the provider's own
	APIKey        string // empty: send none, and do not look for one in the environment
	ContextTokens int    // never 0
	// KeyWithheld says that there is a key, but not for the address that the
	// client chose. It explains a 401.
	KeyWithheld bool
}

// destination is the provider and the address that the user's file chose, and so where its key may go.
type destination struct{ provider, baseURL string }

// hostedAPI is a provider with an address and environment variables of its own.
type hostedAPI struct{ name, origin, keyVariable, urlVariable string }

// hostedAPIs are in the order in which their keys are looked for.
var hostedAPIs = [...]hostedAPI{
	{
		name:        "anthropic",
		origin:      "https://api.anthropic.com",
		keyVariable: "ANTHROPIC_API_KEY",
		urlVariable: "ANTHROPIC_BASE_URL",
	},
	{
		name:        "openai",
		origin:      "https://api.openai.com",
		keyVariable: "OPENAI_API_KEY",
		urlVariable: "OPENAI_BASE_URL",
	},
}

// prepareForClient is called before the client's layer is applied. It records where the user's file meant its key
// to go, and drops the settings that belong to that file's provider if the client chooses another.
func (a *AI) prepareForClient(client AI) {
	a.clientKey = client.APIKey != ""
	if client.Provider == "" && client.BaseURL == "" {
		return
	}
	if a.Provider != "" && client.Provider != "" && client.Provider != a.Provider {
		a.Model = ""
		a.BaseURL = ""
		a.APIKey = ""
		a.ContextTokens = 0
	}
	a.user = &destination{provider: a.Provider, baseURL: a.BaseURL}
}

// ChoosesNothing reports whether the settings are sound, and show no wish for any provider. A key in the environment
// may be only an application's, but one with an address may lead to a local server.
func (a AI) ChoosesNothing(getenv func(string) string) bool {
	api := hostedAPINamed(providerWithKey(getenv))
	hasAddress := api.urlVariable != "" && getenv(api.urlVariable) != ""
	return a.blocker == nil && !hasAddress && cmp.Or(a.chosenIn, a.Provider, a.BaseURL, a.APIKey, a.Model) == ""
}

// Endpoint decides where requests go. A key from the environment or from the
// user's file goes only to the provider's own origin, or to that file's baseUrl.
// The error says what to set or to mend.
func (a AI) Endpoint(getenv func(string) string) (Endpoint, error) {
	if a.blocker != nil {
		return Endpoint{}, fmt.Errorf("%w: nothing is sent until this is mended: %s", ErrNoProvider, a.blocker)
	}
	if a.Provider == "" && a.BaseURL == "" && a.chosenIn != "" {
		return Endpoint{}, fmt.Errorf("%w: %s chooses one, but termlsp's XDG_CONFIG_HOME does not lead there",
			ErrNoProvider, a.chosenIn)
	}
	provider := cmp.Or(a.Provider, providerWithKey(getenv))
	if provider == "" {
		return Endpoint{}, fmt.Errorf("%w: set ANTHROPIC_API_KEY or OPENAI_API_KEY, "+
			"or set ai.provider to anthropic, openai, ollama or claude-cli", ErrNoProvider)
	}
	endpoint := Endpoint{Provider: provider, Model: a.Model, ContextTokens: a.Window()}
	if provider == "claude-cli" { // The program has its own address and sign-in.
		return endpoint, nil
	}
	endpoint.BaseURL = a.BaseURL
	err := a.addKey(&endpoint, getenv)
	// A key goes only where the user's file says, so with one the variable is not followed.
	if provider == "ollama" && a.BaseURL == "" && a.APIKey == "" {
		endpoint.BaseURL, err = ollamaAddress(getenv("OLLAMA_HOST"))
	}
	if err != nil {
		return Endpoint{}, fmt.Errorf("%w: %w", ErrNoProvider, err)
	}
	return endpoint, nil
}

// ollamaAddress reads OLLAMA_HOST as Ollama's own client does. The variable also tells the server where to listen, so
// it may lack a scheme or a host, or name every interface.
func ollamaAddress(variable string) (string, error) {
	const ollamaPort = "11434"
	variable = strings.Trim(variable, ` "'`)
	if variable == "" {
		return "", nil
	}
	hasScheme := strings.Contains(variable, "://")
	if ip, err := netip.ParseAddr(variable); err == nil && ip.Is6() {
		variable = "[" + variable + "]"
	}
	if !hasScheme {
		variable = "http://" + variable
	}
	address, err := url.Parse(variable)
	if err != nil || !isWebScheme(address.Scheme) {
		return "", errors.New("OLLAMA_HOST is no address, such as 127.0.0.1:11434; mend it, or set ai.baseUrl")
	}
	host := address.Hostname()
	if ip, _ := netip.ParseAddr(host); host == "" || ip.IsUnspecified() {
		host = "127.0.0.1"
	}
	port := address.Port()
	if port == "" && !hasScheme {
		port = ollamaPort
	}
	address.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	return address.String(), nil
}

// addKey picks the key, if any, that may be sent to the endpoint's address.
func (a AI) addKey(endpoint *Endpoint, getenv func(string) string) error {
	api := hostedAPINamed(endpoint.Provider)
	user := *cmp.Or(a.user, &destination{provider: a.Provider, baseURL: a.BaseURL})
	atProvider := a.BaseURL == "" || sameOrigin(a.BaseURL, api.origin)
	atUsersURL := sameOrigin(a.BaseURL, user.baseURL)
	// A file that names no provider means the one whose key is in the environment.
	usersProvider := cmp.Or(user.provider, providerWithKey(getenv)) == endpoint.Provider
	atUsersProvider := atProvider && usersProvider && user.baseURL == ""
	usersChoice := atUsersURL || atUsersProvider

	var envKey string
	if api.keyVariable != "" {
		envKey = strings.TrimSpace(getenv(api.keyVariable))
	}
	switch {
	case a.APIKey != "" && (a.clientKey || usersChoice):
		endpoint.APIKey = a.APIKey
	case envKey != "" && (atProvider || atUsersURL):
		proxy := strings.TrimSpace(getenv(api.urlVariable))
		if proxy != "" && !atUsersURL && !sameOrigin(proxy, api.origin) {
			return fmt.Errorf("%s is set, so %s is probably that server's key; "+
				"termlsp does not follow the variable: set ai.baseUrl in your settings file, to that address or to %s",
				api.urlVariable, api.keyVariable, api.origin+"/v1")
		}
		endpoint.APIKey = envKey
	case api.keyVariable == "" || !atProvider: // The user's own server may need no key.
		endpoint.KeyWithheld = a.APIKey != "" || envKey != ""
	case a.APIKey != "":
		return fmt.Errorf("ai.apiKey in your settings file is not for the provider or address that the editor chose: "+
			"set ai.provider and ai.baseUrl in that file, or set %s", api.keyVariable)
	default:
		return fmt.Errorf("%s needs a key: set %s or ai.apiKey, or set ai.baseUrl to a server that needs none",
			api.name, api.keyVariable)
	}
	return nil
}

func providerWithKey(getenv func(string) string) string {
	for _, api := range hostedAPIs {
		if strings.TrimSpace(getenv(api.keyVariable)) != "" {
			return api.name
		}
	}
	return ""
}

func hostedAPINamed(name string) hostedAPI {
	for _, api := range hostedAPIs {
		if api.name == name {
			return api
		}
	}
	return hostedAPI{}
}

// These are the context windows, in tokens, that are assumed when ai.contextTokens is unset.
const (
	ollamaWindow  = 4096  // This is the least of Ollama's own defaults.
	defaultWindow = 32000 // Hosted models take at least this much.
)

// Window returns the model's context window in tokens, whether or not a provider is ready.
func (a AI) Window() int {
	if a.Provider == "ollama" {
		return cmp.Or(a.ContextTokens, ollamaWindow)
	}
	return cmp.Or(a.ContextTokens, defaultWindow)
}

// sameOrigin reports whether two URLs agree in scheme, host and port.
func sameOrigin(a, b string) bool {
	first := origin(a)
	return first != "" && first == origin(b)
}

func origin(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return u.Scheme + "://" + strings.ToLower(u.Hostname()) + ":" + cmp.Or(u.Port(), port)
}
