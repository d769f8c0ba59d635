package quickfix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/quickfix/cmdline"
)

var portNumber = pattern(`(?i)(?:port:? *|[\d\]:]:|localhost:|tcp :|', )(\d{2,5})\b`)

// portInUse names the process that holds a port, and offers to end it or to take the next port.
func (q *inquiry) portInUse() (found []proposal) {
	phrases := words().Complaints.PortInUse
	if !q.output.says(phrases...) || len(q.line.Calls) == 0 {
		return nil
	}
	var ports []string
	for _, line := range q.output.lines {
		if holdsAny(strings.ToLower(line), phrases) {
			for _, match := range portNumber().FindAllStringSubmatch(line, -1) {
				ports = append(ports, match[1])
			}
		}
	}
	call := q.failedCall()
	for _, s := range q.slotsOf(call) {
		digits := s.Raw[len(strings.TrimRight(s.Raw, "0123456789")):]
		port, _ := strconv.Atoi(digits)
		if port >= 1024 && port < 65535 && (len(ports) == 0 || slices.Contains(ports, digits)) {
			span := cmdline.Span{Start: s.End - len(digits), End: s.End}
			found = append(found, q.edit(call, span, strconv.Itoa(port+1), 1.1, "port %d is in use", port))
			ports = append(ports, digits)
			break
		}
	}
	if len(ports) == 0 && q.has(call, "http.server") {
		ports = []string{"8000"}
	}
	for _, text := range ports {
		port, _ := strconv.Atoi(text)
		if q.PortHolder != nil {
			if pid, holder := q.PortHolder(port); pid != 0 {
				return append(found, q.before(call, "kill "+strconv.Itoa(pid), 0.9, "port %d is held by %s", port, holder))
			}
		}
	}
	if len(ports) > 0 && q.installed("lsof") {
		found = append(found, proposal{line: "lsof -i :" + ports[0], cost: 1.3, why: "see what holds port " + ports[0], final: true})
	}
	return found
}
