package quickfix

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

var portNumber = pattern(`(?i)(?:port:? *|[\d\]:]:|localhost:|tcp :|', )(\d{2,5})\b`)

// The ports that a user may take.
const (
	firstUserPort = 1024
	lastPort      = 65535
)

// Another port comes first, since it ends nothing. Looking comes last, since it mends nothing.
const (
	costNextPort   = 0.8
	costEndHolder  = 0.9
	costLookAtPort = 1.1
)

// typedPort matches the port in 3000, --port=3000 or host:3000, and the host's in the mapping 8080:80.
var typedPort = pattern(`(?:^|\D)(\d{4,5})(?::\d+)?$`)

// portInUse names the process that holds a port, and offers to take the next port or to end it.
func (q *inquiry) portInUse() (found []proposal) {
	if !q.output.says(words().Complaints.PortInUse...) || len(q.line.Calls) == 0 {
		return nil
	}
	call := q.failedCall()
	ports := q.output.portsInUse()
	typed, span := q.portOnLine(call, ports)
	if typed != 0 {
		ports = []int{typed}
	} else if len(ports) == 0 && q.has(call, "http.server") {
		ports = []int{8000}
	}
	if len(ports) == 0 {
		return nil
	}
	why := fmt.Sprintf("port %d is in use", ports[0])
	for _, port := range ports {
		if pid, holder := q.holderOf(port); pid != 0 {
			why = fmt.Sprintf("port %d is held by %s", port, holder)
			found = append(found, q.before(call, "kill "+strconv.Itoa(pid), costEndHolder, "%s", why))
			break
		}
	}
	if len(found) == 0 && q.installed("lsof") {
		port := strconv.Itoa(ports[0])
		look := proposal{line: "lsof -i :" + port, why: "see what holds port " + port, cost: costLookAtPort}
		found = append(found, look)
	}
	if typed != 0 {
		found = append(found, q.edit(call, span, strconv.Itoa(typed+1), costNextPort, "%s", why))
	}
	return found
}

func (q *inquiry) holderOf(port int) (pid int, description string) {
	if q.PortHolder == nil {
		return 0, ""
	}
	return q.PortHolder(port)
}

// portsInUse lists the ports that the output complains of.
func (e evidence) portsInUse() (ports []int) {
	for _, line := range e.lines {
		if !holdsAny(strings.ToLower(line), words().Complaints.PortInUse) {
			continue
		}
		for _, match := range portNumber().FindAllStringSubmatch(line, -1) {
			port, _ := strconv.Atoi(match[1]) // The pattern takes only digits.
			ports = append(ports, port)
		}
	}
	return ports
}

// portOnLine finds one of some ports in a call, or with none given any port. It returns 0 if there is none.
func (q *inquiry) portOnLine(call *cmdline.Call, ports []int) (int, cmdline.Span) {
	for _, s := range q.slotsOf(call) {
		at := typedPort().FindStringSubmatchIndex(s.Raw)
		if at == nil {
			continue
		}
		port, _ := strconv.Atoi(s.Raw[at[2]:at[3]]) // The pattern takes only digits.
		if port >= firstUserPort && port < lastPort && (len(ports) == 0 || slices.Contains(ports, port)) {
			return port, cmdline.Span{Start: s.Start + at[2], End: s.Start + at[3]}
		}
	}
	return 0, cmdline.Span{}
}
