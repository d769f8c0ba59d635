package llm

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// langchaingo insists on a key and a URL, and takes them from the environment
// if it is given none. It gets these, and exchange uses neither.
const (
	unusedKey = "unused"
	unusedURL = "http://unused.invalid"
)

// connectTimeout lets a wrong address fail long before the whole request would time out.
const connectTimeout = 10 * time.Second

var errWantsCompletionTokens = errors.New("the server wants max_completion_tokens")

// exchange is the transport under langchaingo for one request. It sends the
// real request, and remembers how that went.
type exchange struct {
	service *service
	err     error   // why there is no stream
	stream  *stream // the reply, after a 200
}

// RoundTrip turns every status but 200 into an error, so no redirect is followed.
func (x *exchange) RoundTrip(original *http.Request) (*http.Response, error) {
	response, err := x.send(original)
	if err != nil {
		x.err = err
		return nil, err
	}
	x.stream = newStream(response.Body, x.service.dialect.decode, x.service.APIKey)
	response.Body = newRelay(x.stream, x.service.dialect.framing(), response.Body)
	return response, nil
}

// outcome is what went wrong with the request, as far as the transport saw.
func (x *exchange) outcome() error {
	switch {
	case x.stream == nil:
		return x.err
	case !x.stream.done:
		return errCut
	}
	return x.stream.err
}

func (x *exchange) send(original *http.Request) (*http.Response, error) {
	request, err := x.realRequest(original)
	if err != nil {
		return nil, err
	}
	// Calls are minutes apart, so an idle connection would only hold memory.
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment, // It uses no proxy for a loopback address.
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		DisableKeepAlives:   true,
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		transport.CloseIdleConnections() // A dial would otherwise outlive a cancelled request.
		return nil, x.connectionError(err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, x.statusError(response)
	}
	return response, nil
}

// realRequest keeps only the body of langchaingo's request: its headers can
// hold values from the environment.
func (x *exchange) realRequest(original *http.Request) (*http.Request, error) {
	defer original.Body.Close()
	var body map[string]any
	if err := json.NewDecoder(original.Body).Decode(&body); err != nil {
		return nil, fmt.Errorf("cannot build the request: %w", err)
	}
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"termlsp"}}
	x.service.dialect.prepare(x.service, header, body)
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, fmt.Errorf("cannot build the request: %w", err)
	}
	address := x.service.endpoint.String()
	request, err := http.NewRequestWithContext(original.Context(), http.MethodPost, address, bytes.NewReader(encoded))
	if err != nil {
		return nil, errors.New("cannot build the request; check ai.baseUrl")
	}
	request.Header = header
	return request, nil
}

// connectionError words a failure to connect, and marks it as transient unless the address itself is wrong.
func (x *exchange) connectionError(cause error) error {
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](cause)
	_, notTLS := errors.AsType[tls.RecordHeaderError](cause)
	lookup, _ := errors.AsType[*net.DNSError](cause)
	if operation, ok := errors.AsType[*net.OpError](cause); ok {
		cause = operation.Err // This leaves out the addresses, which the message has already.
	}
	err := fmt.Errorf("cannot reach %s: %s; check the server and ai.baseUrl",
		x.service.endpoint.Host, printable(cause.Error(), x.service.APIKey))
	if badCertificate || notTLS || (lookup != nil && lookup.IsNotFound) {
		return err
	}
	return &transientError{error: err}
}

func (x *exchange) statusError(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxProblemBytes)) // The status is enough without it.
	p := parseProblem(body)
	status := response.StatusCode
	// The address of a gateway in front of OpenAI does not show which name it wants for the limit, but its error does.
	wantsOtherName := status == http.StatusBadRequest && strings.Contains(p.message, "max_completion_tokens")
	if wantsOtherName && !x.service.completionTokens {
		return errWantsCompletionTokens
	}
	err := fmt.Errorf("HTTP %d%s%s", status, p.quoted(x.service.APIKey), p.advice(status))
	if isRetryable(response, p) {
		return &transientError{error: err, header: response.Header}
	}
	return err
}
